poise_test(report SOURCES curves_test.cpp motion_test.cpp LINKS poise_report)
