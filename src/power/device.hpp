#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "poise/power/ladder.hpp"

namespace poise::power {

/// A rating in cycles is spread over five years.
inline constexpr double kDaysOfLife = 5 * 365;

/// A data sheet.
struct Device {
  std::string name;
  std::string description;
  double active_w = 0;
  std::uint32_t cycles_per_day = kNoBudget;
  std::vector<State> states;  ///< Idle first, then sleep states of ever less power.
  std::vector<std::string> state_names;
};

/// Reads a device file's text. Throws InputError with `origin`, the line and the cause.
Device parse_device(std::string_view text, std::string_view origin);

/// A device file if the text holds a dot or a slash, and otherwise a shipped device. Figures that
/// are legal but unlikely get a warning on standard error.
Device load_device(const std::string& name_or_path);
/// The same, with a path that counts from `folder`.
Device load_device_from(const std::filesystem::path& folder, const std::string& name_or_path);

struct ShippedDevice {
  std::string_view name;
  std::string_view text;
};
std::span<const ShippedDevice> shipped_devices();
/// Throws InputError for an unknown name.
const ShippedDevice& shipped_device(std::string_view name);

/// A budget as typed: rounded down, and none if it is infinite. Must not be negative.
std::uint32_t whole_cycles(double per_day);

}  // namespace poise::power
