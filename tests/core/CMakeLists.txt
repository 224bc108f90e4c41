poise_test(core SOURCES arena_test.cpp fixed_test.cpp math_test.cpp random_test.cpp)
