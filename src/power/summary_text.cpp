#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "power/figures.hpp"
#include "power/summary.hpp"
#include "support/text_table.hpp"
#include "tabular/text.hpp"

namespace poise::power {
namespace {

std::string percent_text(std::optional<double> percent) {
  return percent ? fmt::format("{:.1f}%", *percent) : "-";
}

/// "standby 2.4 s, sleep 23 s", for `time(step)` in nanoseconds.
std::string steps_text(const Device& device, const Ladder& ladder, const auto& time) {
  std::vector<std::string> steps;
  steps.reserve(ladder.count);
  for (int step = 0; step < ladder.count; ++step) {
    steps.push_back(fmt::format("{} {}",
                                tabular::shown(device.state_names[ladder.steps[step].state]),
                                time_text(to_seconds(time(step)))));
  }
  return steps.empty() ? "none, as no sleep state is usable"
                       : fmt::format("{}", fmt::join(steps, ", "));
}

std::string break_evens_text(const Device& device, const Ladder& ladder) {
  return steps_text(device, ladder, [&](int step) { return ladder.steps[step].break_even; });
}

std::string heading(const Run& run, const SimulationSettings& settings) {
  const Outcome& oracle = *run.find(PolicyKind::kOracle);
  std::string text =
      fmt::format("{} on {}: {} requests and {} idle periods in {}\nBreak-even: {}\n", run.trace,
                  tabular::shown(run.device.name), oracle.requests, run.idle.sum().count,
                  time_text(oracle.span_s), break_evens_text(run.device, run.ladder));
  std::vector<std::string> limits;
  if (run.ladder.has_budget())
    limits.push_back(fmt::format("{} cycles a day", run.limits.cycles_per_day));
  if (settings.max_latency_s) limits.push_back(time_text(*settings.max_latency_s) + " of latency");
  if (settings.poll_s > 0) limits.push_back("a poll every " + time_text(settings.poll_s));
  if (!limits.empty()) {
    text += fmt::format("Limits on all but the oracle: {}\n", fmt::join(limits, ", "));
  }
  return text;
}

/// Where the governor's defaults would give another result than this simulation.
std::string governor_notes(const Run& run, const SimulationSettings& settings) {
  constexpr Nanos kFewPolls = 10 * kSecond;
  constexpr double kSpinUpS = 1;
  const Ladder& ladder = run.ladder;
  std::string notes;
  if (ladder.count > 0 && settings.poll_s == 0 && ladder.steps[0].break_even < kFewPolls) {
    notes += "The governor sees a device only once a second; --interval 1 shows what that costs.\n";
  }
  if (!ladder.has_budget() && !settings.cycles_per_day && ladder.first_wearing < ladder.count &&
      run.device.states[ladder.steps[ladder.first_wearing].state].wake_s >= kSpinUpS) {
    notes += "This device has no cycles_per_day, but the governor limits every spinning disk.\n";
  }
  return notes;
}

std::string run_text(const Run& run, const SimulationSettings& settings) {
  const Outcome* oracle = run.find(PolicyKind::kOracle);
  const int decimals = std::clamp(4 - static_cast<int>(std::log10(oracle->energy_j + 1e-9)), 0, 9);
  TextTable table = {{"policy", "energy (J)",
                      fmt::format("saved vs {}", name_of(settings.baseline)), "x oracle",
                      "wake-ups", "worst day", "mean delay", "p99 delay"}};
  std::string notes;
  bool below_oracle = false;
  for (const PolicyResult& result : run.results) {
    const Outcome& outcome = result.outcome;
    const std::optional<double> ratio = energy_ratio(outcome, oracle);
    const bool below = ratio && *ratio < 1 - 1e-9;
    below_oracle = below_oracle || below;
    table.push_back({std::string(name_of(result.kind)),
                     fmt::format("{:.{}f}", outcome.energy_j, decimals),
                     percent_text(savings_percent(outcome, run.find(settings.baseline))),
                     ratio ? fmt::format("{}{:.3f}", below ? "*" : "", *ratio) : "-",
                     fmt::to_string(outcome.wakeups), fmt::to_string(outcome.most_cycles_in_a_day),
                     time_text(outcome.mean_delay_s), time_text(outcome.p99_delay_s)});
    if (result.timeouts.empty()) continue;
    notes += fmt::format(
        "Best timeouts in hindsight: {}\n",
        steps_text(run.device, run.ladder, [&](int step) { return result.timeouts[step]; }));
  }
  if (below_oracle) {
    notes += "* Saves by making requests wait and serving them together; the oracle delays none.\n";
  }
  notes += governor_notes(run, settings);
  return heading(run, settings) + '\n' + aligned_text(table) + (notes.empty() ? "" : '\n' + notes);
}

/// A row for each trace and a column for each device. Runs come by trace, then by device.
std::string savings_text(std::span<const Run> runs, PolicyKind kind, PolicyKind baseline,
                         std::size_t devices) {
  TextTable table = {{"trace"}};
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (at < devices) table[0].push_back(tabular::shown(runs[at].device.name));
    if (at % devices == 0) table.push_back({runs[at].trace});
    const Outcome* outcome = runs[at].find(kind);
    table.back().push_back(outcome != nullptr
                               ? percent_text(savings_percent(*outcome, runs[at].find(baseline)))
                               : "-");
  }
  return fmt::format("Energy that {} saves against {}\n\n{}", name_of(kind), name_of(baseline),
                     aligned_text(table));
}

}  // namespace

std::string time_text(double seconds) {
  if (seconds >= to_seconds(kNever)) return "never";
  if (seconds == 0) return "0";
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds < 999.5) return fmt::format("{:.3g} s", seconds);
  if (seconds < 2 * 3600) return fmt::format("{:.3g} min", seconds / 60);
  if (seconds < 2 * 86'400) return fmt::format("{:.3g} h", seconds / 3600);
  return fmt::format("{:.1f} days", seconds / 86'400);
}

std::string summary_text(std::span<const Run> runs, std::size_t devices,
                         const SimulationSettings& settings) {
  std::vector<std::string> parts;
  for (const Run& run : runs) parts.push_back(run_text(run, settings));
  if (runs.size() > 1) {
    const bool all = settings.policies.size() >= kUsualPolicies;
    for (const PolicyKind kind : settings.policies) {
      if (all && kind != PolicyKind::kSarsa && kind != PolicyKind::kLearn) continue;
      parts.push_back(savings_text(runs, kind, settings.baseline, devices));
    }
  }
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string devices_text() {
  TextTable table = {{"name", "device", "break-even", "cycles a day"}};
  for (const ShippedDevice& shipped : shipped_devices()) {
    const Device device = parse_device(shipped.text, shipped.name);
    table.push_back(
        {device.name, device.description, break_evens_text(device, make_ladder(device.states)),
         device.cycles_per_day == kNoBudget ? "-" : fmt::to_string(device.cycles_per_day)});
  }
  return aligned_text(table, 3);
}

}  // namespace poise::power
