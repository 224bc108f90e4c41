poise_library(experiment
  SOURCES
    benchmark.cpp
    sitting.cpp
    statistics.cpp
    study.cpp
    sweep.cpp
    sweep_plan.cpp
    sweep_results.cpp
  LINKS poise_train poise_measure)
