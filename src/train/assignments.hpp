#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/json.hpp"

namespace poise {

/// A value for a setting, not yet checked.
struct Assignment {
  std::string key;
  Json value;
  /// The file and line, for errors. Empty for a flag.
  std::string origin;
  /// A preset knows nothing of the user's rig, so some of its values are scaled to it.
  bool of_preset = false;
};

/// In rising priority.
using Assignments = std::vector<Assignment>;

Assignments operator+(Assignments lower, const Assignments& higher);

/// Every value in a TOML document, by its dotted key.
Assignments assignments_in_toml(std::string_view text, std::string_view origin);
Assignments assignments_in_file(const std::filesystem::path& path);

/// KEY=VALUE, where the value is TOML or else bare text.
Assignment assignment_in_flag(std::string_view flag);

}  // namespace poise
