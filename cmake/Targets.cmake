# Build options and helpers shared by the host's libraries, program and tests.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_library(poise_options INTERFACE)
target_link_libraries(poise_options INTERFACE poise::core)
target_include_directories(poise_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(poise_options INTERFACE POISE_VERSION="${PROJECT_VERSION}")
target_compile_options(poise_options INTERFACE
  -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers $<$<BOOL:${POISE_WERROR}>:-Werror>)
if(POISE_SANITIZE)
  target_compile_options(poise_options INTERFACE
    -fsanitize=${POISE_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(poise_options INTERFACE -fsanitize=${POISE_SANITIZE})
endif()

# poise_library(NAME SOURCES file... [LINKS target...]) makes the static library poise_NAME.
function(poise_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_library(poise_${name} STATIC ${arg_SOURCES})
  target_link_libraries(poise_${name} PUBLIC poise_options ${arg_LINKS})
endfunction()

# poise_test(NAME SOURCES file... [LINKS target...]) makes the GoogleTest program NAME_test.
function(poise_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE
    poise_options GTest::gmock_main rapidcheck ${arg_LINKS})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_test PRIVATE POISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising tests further takes longer than it saves.
  target_compile_options(${name}_test PRIVATE -O1)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST
    PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
