poise_library(train
  SOURCES
    agent.cpp
    assignments.cpp
    checkpoint.cpp
    config.cpp
    environment.cpp
    evaluate.cpp
    external_episode.cpp
    integer_actor.cpp
    integer_policy.cpp
    lockstep.cpp
    machine.cpp
    memory.cpp
    plugin.cpp
    policy.cpp
    policy_file.cpp
    presets.cpp
    resolve.cpp
    rig_advice.cpp
    run.cpp
    safetensors.cpp
    setting.cpp
    settings.cpp
    shared_rounds.cpp
    supplied.cpp
    tensor.cpp
    trainer.cpp
    validation.cpp
  LINKS poise_kernels poise_support ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(poise_train PRIVATE $<$<BOOL:${POISE_STATIC}>:POISE_NO_PLUGINS>)
# Floating-point traps are never enabled, and allowing for them keeps comparisons from vectorising.
target_compile_options(poise_train PRIVATE -fno-trapping-math)
# The step loops need the compiler's whole budget for inlining.
set_source_files_properties(agent.cpp evaluate.cpp lockstep.cpp policy.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
