poise_test(govern
  SOURCES drive_test.cpp methods_test.cpp replay_test.cpp safety_test.cpp state_test.cpp
          system_test.cpp upheaval_test.cpp
  LINKS poise_govern)
# So that a plain file can stand in for a disk's node.
target_link_options(govern_test PRIVATE LINKER:--wrap=stat,--wrap=ioctl)

# For bench/governor.py, on the tests' machine.
add_executable(governor_year EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/governor_year.cpp)
target_link_libraries(governor_year PRIVATE poise_govern)
target_include_directories(governor_year PRIVATE ${PROJECT_SOURCE_DIR}/tests)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  target_compile_definitions(govern_test PRIVATE POISE_EMULATED)
endif()
