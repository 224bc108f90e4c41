include(FetchContent)

# Takes the system's package where there is one, and else fetches the pinned tag.
macro(poise_dependency package repository tag)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    FetchContent_Declare(${package}
      GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

set(HWY_ENABLE_CONTRIB OFF CACHE BOOL "")
set(HWY_ENABLE_EXAMPLES OFF CACHE BOOL "")
set(HWY_ENABLE_TESTS OFF CACHE BOOL "")

# poise_headers(TARGET HEADER [DEFINITION...]) uses an installed library's headers alone.
function(poise_headers target header)
  string(MAKE_C_IDENTIFIER ${header}_DIR folder)
  find_path(${folder} ${header} REQUIRED)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${folder}})
  target_compile_definitions(${target} INTERFACE ${ARGN})
endfunction()

if(POISE_STATIC)
  # Debian has only shared builds of these three. Highway's also takes NEON to include the crypto
  # extension, which a Pi 4 lacks; without dispatch at run time, it never asks.
  poise_headers(fmt::fmt fmt/core.h FMT_HEADER_ONLY)
  # GCC 12 sees an index of -1 in fmt 9's digits once it inlines them.
  target_compile_options(fmt::fmt INTERFACE -Wno-array-bounds)
  poise_headers(tomlplusplus::tomlplusplus toml++/toml.h)
  poise_headers(hwy::hwy hwy/highway.h HWY_COMPILE_ONLY_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  set(POISE_PCAP OFF CACHE BOOL "")
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -static")
else()
  poise_dependency(fmt fmtlib/fmt 9.1.0)
  poise_dependency(tomlplusplus marzer/tomlplusplus v3.3.0)
  poise_dependency(hwy google/highway 1.0.3)
endif()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
poise_dependency(CLI11 CLIUtils/CLI11 v2.1.2)
poise_dependency(nlohmann_json nlohmann/json v3.11.2)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()

poise_headers(protozero protozero/pbf_writer.hpp)
poise_dependency(FastFloat fastfloat/fast_float v3.9.0)
# libcsv has no CMake package.
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)
add_library(libcsv INTERFACE IMPORTED)
target_include_directories(libcsv INTERFACE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(libcsv INTERFACE ${LIBCSV_LIBRARY})

if(POISE_TESTS)
  poise_dependency(GTest google/googletest release-1.12.1)
  find_package(rapidcheck CONFIG REQUIRED)
  include(GoogleTest)
endif()
