poise_test(env SOURCES episode_test.cpp gymnasium_test.cpp rig_test.cpp LINKS poise_support)
