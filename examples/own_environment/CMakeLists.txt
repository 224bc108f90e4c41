cmake_minimum_required(VERSION 3.22)
project(own_environment C CXX)

set(POISE_REPOSITORY "" CACHE STRING "Fetch Poise from here; by default an installed one is used")
if(POISE_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(poise GIT_REPOSITORY ${POISE_REPOSITORY} GIT_TAG HEAD)
  FetchContent_MakeAvailable(poise)
else()
  find_package(poise REQUIRED)
endif()

# A program with a learner of its own.
add_executable(thermostat thermostat.cpp)
target_link_libraries(thermostat PRIVATE poise::core)

# The same task for `poise train ./libroom.so`.
add_library(room MODULE room.c)
target_link_libraries(room PRIVATE poise::core)
