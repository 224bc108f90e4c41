add_executable(poise_fuzz main.cpp governor.cpp records.cpp rig.cpp tables.cpp tensors.cpp)
target_link_libraries(poise_fuzz PRIVATE poise_drive poise_govern poise_report)
target_link_options(poise_fuzz PRIVATE -fsanitize=fuzzer)
target_compile_definitions(poise_fuzz PRIVATE POISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
