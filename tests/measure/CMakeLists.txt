add_library(fake_nvml MODULE fake_nvml.c)
set_target_properties(fake_nvml PROPERTIES C_VISIBILITY_PRESET default)

poise_test(measure
  SOURCES
    ledger_test.cpp
    meter_test.cpp
    sensors_test.cpp
  LINKS poise_measure)
add_dependencies(measure_test fake_nvml)
target_compile_definitions(measure_test PRIVATE POISE_FAKE_NVML="$<TARGET_FILE:fake_nvml>")
