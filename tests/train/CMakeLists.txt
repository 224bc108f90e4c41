poise_test(train
  SOURCES external_test.cpp lockstep_test.cpp settings_test.cpp trainer_test.cpp validation_test.cpp
  LINKS poise_train)
# It replaces operator new, which would blind the sanitizers in other tests.
poise_test(allocation SOURCES allocation_test.cpp LINKS poise_train)
