#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace poise::fuzz {

/// One reader under test. It may throw InputError, and nothing else.
struct Target {
  std::vector<std::string> seeds;
  std::function<void(std::string_view)> read;
};

Target table_target();
Target log_target();
Target trace_target();
Target device_target();
Target policy_target();
Target checkpoint_target();
Target run_target();
Target sweep_target();
Target governor_settings_target();
Target governor_state_target();
Target sense_target();
Target serial_target();
Target rig_file_target();
Target drive_log_target();
Target settings_target();

/// A file of the source tree.
std::string sample(const std::filesystem::path& name);

const std::filesystem::path& scratch();
/// Writes a file in scratch(), and gives its path.
std::filesystem::path saved(std::string_view bytes, const std::filesystem::path& name = "input");

/// Drops the first byte, which chooses among `count` ways of reading the rest.
std::size_t take_choice(std::string_view& input, std::size_t count);
std::string with_choice(std::size_t choice, std::string_view input);

/// Puts the CRC-32 of the rest in the last four bytes, so that a change gets past the check.
std::string resealed(std::string bytes);

}  // namespace poise::fuzz
