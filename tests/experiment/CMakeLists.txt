poise_test(experiment SOURCES statistics_test.cpp LINKS poise_experiment)
