#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "govern/settings.hpp"
#include "govern/tally.hpp"

namespace poise::govern {

struct DeviceStatus {
  std::string id;
  std::string kernel;  ///< Empty if it is not being watched; then only `problem` and `totals` hold.
  Method method = Method::kAuto;
  std::string model;
  std::string state = "unwatched";
  bool asleep = false;
  double idle_s = 0;
  std::optional<double> timeout_s;  ///< Of the first sleep state, in this idle period or the last.
  std::uint32_t cycles_used = 0;
  std::optional<std::uint32_t> cycles_per_day;
  Totals totals;
  std::string problem;
};

/// What the status file holds. It counts as current until `valid_until` on the boot clock.
std::string status_json(std::span<const DeviceStatus> devices, const Settings& settings,
                        Nanos valid_until);

/// A status file's text as a table, or as JSON that says whether the governor is running at `boot`.
/// Throws InputError if it is no such text.
std::string shown_status(const std::string& text, Nanos boot, bool json);

/// Whether a status file's text is that of a governor which is running at `boot`.
bool is_current(const std::string& text, Nanos boot);

/// In Prometheus's text format.
std::string status_metrics(std::span<const DeviceStatus> devices);
/// Whether such a text came from a governor that acts on some device.
bool metrics_show_action(std::string_view text);

}  // namespace poise::govern
