poise_test(drive SOURCES protocol_test.cpp)
target_include_directories(drive_test PRIVATE ${PROJECT_SOURCE_DIR}/firmware/arduino)
