if(NOT TARGET poise_cuda)
  return()
endif()

poise_library(host_device SOURCES host_device.cpp LINKS Threads::Threads)
target_compile_options(poise_host_device PRIVATE -O1)

poise_test(gpu SOURCES agent_test.cpp launcher_test.cpp worker_test.cpp
  LINKS poise_host_device poise_train)
# Beside the module, so that it finds it.
set_target_properties(gpu_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gpu_test poise_cuda)

# What test_gpu.py puts beside a copy of the program, in the real module's place.
add_library(poise_cuda_stand_in MODULE stand_in.cpp)
target_link_libraries(poise_cuda_stand_in PRIVATE poise_host_device)
set_target_properties(poise_cuda_stand_in PROPERTIES PREFIX "" OUTPUT_NAME stand-in)
