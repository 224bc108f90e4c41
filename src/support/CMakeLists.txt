poise_library(support
  SOURCES
    files.cpp
    names.cpp
    text_table.cpp
  LINKS fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
