# `make rtl` builds and runs this.
add_executable(rtl_vectors EXCLUDE_FROM_ALL vectors.cpp)
target_link_libraries(rtl_vectors PRIVATE poise_support)
target_include_directories(rtl_vectors PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/rtl)
target_compile_options(rtl_vectors PRIVATE -O2)
