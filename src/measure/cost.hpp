#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "measure/channel.hpp"

namespace poise::measure {

/// What one run got done. Zero is unknown.
struct Work {
  std::uint64_t episodes = 0;
  std::uint64_t steps = 0;   ///< Each is one decision. Those of validation are not counted.
  std::uint64_t solved = 0;  ///< Policies trained until they solved their task.
};

struct ChannelSummary {
  Channel channel;
  double mean = 0;
  double peak = 0;
  std::optional<double> energy_j;
  bool counted = false;  ///< In the total.
};

/// How one run's figure varies between batches of runs.
struct Spread {
  double deviation = 0;
  double margin = 0;  ///< Half the 95% confidence interval of the mean.
};

/// What was measured over all `runs` together. cost_json() gives the figures for one run.
struct Cost {
  std::uint64_t runs = 1;
  std::optional<double> seconds;
  std::optional<double> cpu_seconds;
  std::optional<std::uint64_t> peak_memory_bytes;

  std::optional<double> energy_j;
  std::optional<double> mean_power_w;
  std::optional<double> peak_power_w;
  std::optional<double> idle_power_w;
  std::string scope;               ///< What those cover; empty without a power channel.
  std::optional<double> period_s;  ///< Between the changes that the slowest counted rail can show.
  bool sound = false;              ///< The energy spans enough periods, and repeats agree.
  bool partial = false;            ///< A counted rail was missing for some or all of the time.
  std::optional<Spread> energy_spread_j;
  std::optional<Spread> time_spread_s;

  std::optional<double> started_unix_s;
  /// When a run began that came before the measured ones, as the saved one does before its repeats.
  std::optional<double> first_run_unix_s;
  std::optional<int> utc_offset_s;
  std::string source = "sensors";  ///< Or the log's format.
  std::string telemetry;           ///< The name of the file of samples, if there is one.
  std::uint64_t samples = 0;
  std::vector<ChannelSummary> channels;  ///< Those that gave a reading.
  std::vector<std::string> notes;        ///< Why a figure is missing or to be doubted.
  Work work;
};

}  // namespace poise::measure
