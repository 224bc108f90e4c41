cmake_minimum_required(VERSION 3.22)
project(poise VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Reinforcement learning that trains on the device that runs it")

option(POISE_PROGRAM "Build the host library and the poise program" ${PROJECT_IS_TOP_LEVEL})
option(POISE_TESTS "Build the tests and examples" OFF)
option(POISE_PYTHON "Build the Python package's extension module" OFF)
option(POISE_STATIC "Link statically, so that the program needs only a kernel" OFF)
option(POISE_WERROR "Treat warnings as errors" OFF)
set(POISE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_library(poise_core INTERFACE)
add_library(poise::core ALIAS poise_core)
set_target_properties(poise_core PROPERTIES EXPORT_NAME core)
target_include_directories(poise_core INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(poise_core INTERFACE cxx_std_20)
# Fusing a multiply with an add changes its rounding, so one seed would differ between machines.
target_compile_options(poise_core INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-ffp-contract=off>)

include(cmake/Install.cmake)

if(POISE_PROGRAM)
  include(cmake/Targets.cmake)
  include(cmake/Dependencies.cmake)
  add_subdirectory(src)
  include(cmake/Package.cmake)
  if(POISE_PYTHON)
    add_subdirectory(python)
  endif()
  if(POISE_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
  if(POISE_SANITIZE MATCHES fuzzer)
    add_subdirectory(tests/fuzz)
  endif()
endif()
