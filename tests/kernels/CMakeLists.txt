poise_test(kernels SOURCES kernels_test.cpp pacer_test.cpp LINKS poise_kernels poise_support)
