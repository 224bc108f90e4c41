#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "poise/power/ladder.hpp"
#include "power/device.hpp"
#include "power/policy_kind.hpp"
#include "power/provider.hpp"
#include "power/runner.hpp"
#include "power/time_histogram.hpp"
#include "power/trace.hpp"

namespace poise::power {

struct SimulationSettings {
  std::vector<PolicyKind> policies;
  PolicyKind baseline = PolicyKind::kAlwaysOn;
  std::optional<double> timeout_s;       ///< For `timeout`, in place of break-even.
  std::optional<double> cycles_per_day;  ///< In place of each device's own.
  std::optional<double> max_latency_s;
  double delay_price_w = 0;
  double poll_s = 0;  ///< Between the readings on which policies act; 0 if they see every request.
  int threads = 1;    ///< No result depends on it.

  [[nodiscard]] Limits limits_for(const Device& device) const;
};

struct PolicyResult {
  PolicyKind kind;
  Outcome outcome;
  std::vector<Nanos> timeouts;  ///< Those that best-timeout found, by step; otherwise empty.
};

/// One trace on one device.
struct Run {
  std::string trace;
  Device device;
  Limits limits;
  Ladder ladder;
  TimeHistogram idle;  ///< The trace's own idle periods.
  /// As asked for, then the baseline and the oracle if they were not.
  std::vector<PolicyResult> results;

  /// Null only for best-timeout on a trace that could be neither kept nor read again.
  [[nodiscard]] const Outcome* find(PolicyKind kind) const;
};

struct TraceSource {
  std::string name;
  std::function<void(const PeriodSink&)> read;
  bool repeatable = true;
};

TraceSource trace_file(const std::string& path, const TraceOptions& options);

/// Gives the sink for a causal policy's decisions, or an empty one.
using Watcher = std::function<DecisionSink(const Run&, PolicyKind)>;

/// Runs every policy on every device in one pass over the trace, and one more for best-timeout.
std::vector<Run> simulate(const TraceSource& trace, std::span<const Device> devices,
                          const SimulationSettings& settings, const Watcher& watcher = {});

}  // namespace poise::power
