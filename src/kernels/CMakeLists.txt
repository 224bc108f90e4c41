poise_library(kernels
  SOURCES
    highway.cpp
    kernels.cpp
    team.cpp
  LINKS Threads::Threads)
# Only the assertions of a debug build call into Highway's library.
target_link_libraries(poise_kernels PRIVATE -Wl,--as-needed hwy::hwy)
# Highway includes this file once for each instruction set.
set_source_files_properties(highway.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
