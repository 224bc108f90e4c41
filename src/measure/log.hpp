#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "measure/cost.hpp"
#include "support/files.hpp"

namespace poise::measure {

/// What the user says about a table whose columns cannot be identified. Each column is a title or
/// a position from 1, with ":UNIT" after it if the file does not state one.
struct ColumnChoices {
  std::string time;
  std::string power;
  std::string voltage;
  std::string current;
  std::string energy;
  std::string temperature;
  std::optional<double> volts;  ///< The supply's, where only the current is logged.
  std::string time_unit;
  std::string date_order;
};

/// When a run took place.
struct RunTime {
  double started_unix_s;
  double seconds;
  int utc_offset_s;  ///< Of its machine, and so presumably of stamps that name no zone.
  /// How long the machine had been at work before `started_unix_s`.
  double busy_before_s = 0;
};

struct LogOptions {
  ColumnChoices columns;
  std::optional<double> interval_s;  ///< Between rows that have no stamps.
  std::string start;                 ///< When the first row was taken; overrides the log's clock.
  std::optional<double> from_s;      ///< The part to use, from the first row.
  std::optional<double> to_s;
  std::optional<RunTime> run;  ///< The part to use, by the clock. The log must cover it.
  std::vector<std::string> rails;
  double idle_s = 0;  ///< Idle power is that of this long before the work (or first in the log).
  std::optional<double> idle_power_w;
  std::filesystem::path telemetry;  ///< Where to write the part as telemetry.
};

/// Streams a log of any known format. Throws InputError for what it cannot read or identify.
Cost read_log(const std::filesystem::path& path, const LogOptions& options);
/// The same, with the telemetry left in `files` for the caller to commit.
Cost read_log(const std::filesystem::path& path, const LogOptions& options, FileSet& files);

}  // namespace poise::measure
