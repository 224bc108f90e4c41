# The device files are compiled in, so that the program needs no data folder.
file(GLOB device_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/devices/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${device_files})
foreach(file IN LISTS device_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND shipped_devices "      {\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
configure_file(shipped_devices.cpp.in shipped_devices.cpp @ONLY)

poise_library(power
  SOURCES
    device.cpp
    hardware.cpp
    hardware_trial.cpp
    hindsight.cpp
    provider.cpp
    runner.cpp
    simulate.cpp
    summary_json.cpp
    summary_text.cpp
    timeline.cpp
    trace.cpp
    traces/blkparse.cpp
    traces/fio.cpp
    traces/msr.cpp
    traces/pcap.cpp
    traces/period_builder.cpp
    traces/table.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/shipped_devices.cpp
  LINKS poise_support poise_tabular Threads::Threads)
target_include_directories(poise_power PRIVATE ${PROJECT_SOURCE_DIR}/rtl)
# On its own, so that the compiler's inlining budget goes to the policies.
set_source_files_properties(runner.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

option(POISE_PCAP "Read pcap and pcapng captures with libpcap" ON)
if(POISE_PCAP)
  find_path(PCAP_INCLUDE_DIR pcap/pcap.h REQUIRED)
  find_library(PCAP_LIBRARY pcap REQUIRED)
  # It is loaded on demand by its soname, which differs between distributions.
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${PCAP_LIBRARY} OUTPUT_VARIABLE pcap_headers)
  if(NOT pcap_headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${PCAP_LIBRARY} is no shared library; set POISE_PCAP=OFF")
  endif()
  target_compile_definitions(poise_power PRIVATE POISE_PCAP_LIBRARY="${CMAKE_MATCH_1}")
  target_include_directories(poise_power SYSTEM PRIVATE ${PCAP_INCLUDE_DIR})
  target_link_libraries(poise_power PRIVATE ${CMAKE_DL_LIBS})
endif()
