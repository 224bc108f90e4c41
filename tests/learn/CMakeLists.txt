poise_test(learn
  SOURCES dqn_test.cpp exploration_test.cpp tabular_test.cpp value_scale_test.cpp
  LINKS poise_train)
