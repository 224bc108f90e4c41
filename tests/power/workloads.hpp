#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "poise/core/random.hpp"
#include "power/simulate.hpp"

namespace poise::power::test {

using Periods = std::vector<BusyPeriod>;

/// Single requests, as pairs of arrival and duration in seconds.
inline Periods requests(const std::vector<std::pair<double, double>>& pairs) {
  Periods periods;
  for (const auto& [start, duration] : pairs) {
    periods.push_back({to_nanos(start), to_nanos(start + duration)});
  }
  return periods;
}

/// Requests that take no time, with `gap_s(i)` between them.
inline Periods from_gaps(int count, auto gap_s) {
  Periods periods(1);
  for (int at = 0; at < count; ++at) {
    const Nanos time = periods.back().end + to_nanos(gap_s(at));
    periods.push_back({time, time});
  }
  return periods;
}

/// Busy and idle times over many orders of magnitude around `typical_s`.
inline Periods random_periods(Random& random, int count, double typical_s = 1) {
  Periods periods;
  for (Nanos time = 0; count-- > 0;) {
    const Nanos busy = random.below(3) == 0 ? 0 : to_nanos(0.05 * std::exp(random.normal()));
    periods.push_back({time, time + busy, 1 + random.below(3)});
    time += busy + 1 + to_nanos(typical_s * std::exp(2.5 * random.normal()));
  }
  return periods;
}

inline Device device_with(const std::vector<State>& states) {
  Device device{.name = "test", .active_w = 2 * states[0].power_w, .states = states};
  for (std::size_t at = 0; at < device.states.size(); ++at) {
    device.state_names.push_back(std::to_string(at));
  }
  return device;
}

/// Idle at 1 W, asleep at 0 W, with instant transitions.
inline Device ideal_device(double break_even_s = 1) {
  return device_with({{.power_w = 1}, {.wake_j = break_even_s}});
}

/// Up to five sleep states whose transitions draw at least idle power, or take no time.
inline Device random_device(Random& random, bool instant) {
  std::vector<State> states = {{.power_w = 1}};
  for (auto count = 1 + random.below(5); count-- > 0;) {
    State state = states.back();
    const double enter_s = instant ? 0 : random.uniform();
    const double wake_s = instant ? 0 : random.uniform();
    state.power_w *= random.uniform(0, 0.9F);
    state.enter_s += enter_s;
    state.enter_j += enter_s + random.uniform();
    state.wake_s += wake_s;
    state.wake_j += wake_s + 5 * random.uniform();
    states.push_back(state);
  }
  return device_with(states);
}

inline std::vector<PolicyKind> every_policy() {
  std::vector<PolicyKind> kinds(kPolicyNames.size());
  std::ranges::transform(kPolicyNames, kinds.begin(), find_policy);
  return kinds;
}

/// Every policy, unless the settings name some.
inline Run run(const Periods& periods, const Device& device, SimulationSettings settings = {},
               const Watcher& watcher = {}) {
  if (settings.policies.empty()) settings.policies = every_policy();
  const TraceSource source{"test", [&](const PeriodSink& sink) { sink(periods); }};
  return simulate(source, {&device, 1}, settings, watcher)[0];
}

inline double energy(const Run& run, PolicyKind kind) { return run.find(kind)->energy_j; }

}  // namespace poise::power::test
