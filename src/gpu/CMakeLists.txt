# The host's side is a kind of Agent, and needs nothing of CUDA.
target_sources(poise_train PRIVATE gpu.cpp launcher.cpp)

set(POISE_NVCC "" CACHE FILEPATH "With this compiler, build the module for --backend cuda")
set(POISE_CUDA_ARCH native CACHE STRING "nvcc's -arch, such as sm_87 or all")
if(NOT POISE_NVCC)
  return()
endif()

# CMake's own CUDA language knows neither C++20, before 3.25.2, nor the layout of NVIDIA's wheels.
# The core's constexpr functions serve as device code. As on the CPU, only the kernels fuse a
# multiply with an add, and they flush denormals.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/cuda_device.cu)
set(compile ${POISE_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 --expt-relaxed-constexpr
  --fmad=false --ftz=true -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
  $<$<BOOL:${POISE_WERROR}>:--Werror=all-warnings>)
set(check ${PROJECT_SOURCE_DIR}/scripts/check-device-calls)
add_custom_command(OUTPUT cuda_device.o
  COMMAND ${check} ${compile} ${source}
  COMMAND ${compile} -arch=${POISE_CUDA_ARCH} --threads 0 -O2 -lineinfo
    -Xcompiler=-fPIC,-fvisibility=hidden -MD -MF cuda_device.d -c ${source}
    -o ${CMAKE_CURRENT_BINARY_DIR}/cuda_device.o
  DEPENDS ${source} ${check} DEPFILE cuda_device.d COMMAND_EXPAND_LISTS VERBATIM)

# The runtime is linked in, so the module needs only the driver, which it finds as it starts.
execute_process(COMMAND ${POISE_NVCC} --dryrun -c ${source} ERROR_VARIABLE steps)
string(REGEX MATCH "TOP=([^\n]*)" found "${steps}")
find_library(runtime libcudart_static.a HINTS ${CMAKE_MATCH_1} PATH_SUFFIXES lib64 lib
  NO_CACHE REQUIRED)
add_library(poise_cuda MODULE ${CMAKE_CURRENT_BINARY_DIR}/cuda_device.o)
target_link_libraries(poise_cuda PRIVATE ${runtime} Threads::Threads ${CMAKE_DL_LIBS} rt)
target_link_options(poise_cuda PRIVATE -Wl,--no-undefined)
set_target_properties(poise_cuda PROPERTIES LINKER_LANGUAGE CXX
  PREFIX "" OUTPUT_NAME poise-cuda LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS poise_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR}/poise COMPONENT program)
