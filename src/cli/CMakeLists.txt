add_executable(poise
  main.cpp
  manual.cpp
  measure.cpp
  bench.cpp
  config_flags.cpp
  drive.cpp
  eval.cpp
  export.cpp
  info.cpp
  interrupt.cpp
  progress_bar.cpp
  rig.cpp
  rig_learn.cpp
  rig_session.cpp
  study.cpp
  sweep.cpp
  train.cpp
  power.cpp
  power_capture.cpp
  power_govern.cpp
  power_registers.cpp
  power_simulate.cpp
  report.cpp
  watch.cpp
)
target_link_libraries(poise PRIVATE
  CLI11::CLI11
  poise_deploy
  poise_drive
  poise_measure
  poise_power
  poise_govern
  poise_support
  poise_experiment
  poise_report
)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(poise PRIVATE -O1)
set_target_properties(poise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS poise COMPONENT program)
# The two share the layout of a job, so neither may be older than the other.
if(TARGET poise_cuda)
  add_dependencies(poise poise_cuda)
endif()
