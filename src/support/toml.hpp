#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string_view>

#include "support/error.hpp"
#include "support/files.hpp"

namespace poise {

/// Parses TOML; an error names `origin` and the line.
inline toml::table parse_toml(std::string_view text, std::string_view origin) {
  // toml++ limits the nesting of values but not of a dotted key, which could overflow the stack.
  constexpr int kMostDots = 1000;
  int dots = 0;
  for (const char letter : text) {
    if (letter == ',' || letter == '\n') dots = 0;
    if (letter == '.' && ++dots > kMostDots) {
      throw InputError("{} has over {} dots on a line with no comma", origin, kMostDots);
    }
  }
  try {
    return toml::parse(text, origin);
  } catch (const toml::parse_error& error) {
    throw InputError("{}, line {}: {}", origin, error.source().begin.line, error.description());
  }
}

inline toml::table read_toml(const std::filesystem::path& path) {
  constexpr std::size_t kMaxBytes = 1 << 20;
  return parse_toml(read_file(path, kMaxBytes), path.string());
}

}  // namespace poise
