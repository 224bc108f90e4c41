poise_library(support
  SOURCES
    append_log.cpp
    files.cpp
    folders.cpp
    names.cpp
    text_table.cpp
  LINKS fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
