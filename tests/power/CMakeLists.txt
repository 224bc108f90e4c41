poise_test(power
  SOURCES learn_test.cpp limits_test.cpp model_test.cpp policy_test.cpp polling_test.cpp
  LINKS poise_power)
