poise_library(support
  SOURCES
    append_log.cpp
    files.cpp
    folders.cpp
    json.cpp
    module.cpp
    names.cpp
    text_table.cpp
  LINKS fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
file(RELATIVE_PATH module_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/poise)
target_compile_definitions(poise_support PRIVATE POISE_MODULE_FOLDER="${module_folder}"
  POISE_MODULES=$<IF:$<BOOL:${POISE_STATIC}>,false,true>)
