#include <vector>

#include "power/figures.hpp"
#include "power/summary.hpp"
#include "support/json.hpp"

namespace poise::power {
namespace {

constexpr int kSummaryVersion = 1;

Json seconds_or_null(Nanos time) { return time < kNever ? Json(to_seconds(time)) : Json(nullptr); }

/// The figures that add up over runs.
Json totals_json(const Outcome& outcome, const Outcome* baseline, const Outcome* oracle) {
  return {{"energy_j", outcome.energy_j},
          {"savings_percent", or_null(savings_percent(outcome, baseline))},
          {"oracle_ratio", or_null(energy_ratio(outcome, oracle))},
          {"wakeups", outcome.wakeups},
          {"mean_delay_s", outcome.mean_delay_s}};
}

Json policy_json(const Run& run, const PolicyResult& result, PolicyKind baseline) {
  const Outcome& outcome = result.outcome;
  Json states = Json::object();
  for (std::size_t state = 0; state < outcome.state_s.size(); ++state) {
    states[run.device.state_names[state]] = outcome.state_s[state];
  }
  Json json = totals_json(outcome, run.find(baseline), run.find(PolicyKind::kOracle));
  json.update({{"p99_delay_s", outcome.p99_delay_s},
               {"max_delay_s", outcome.max_delay_s},
               {"stalled_s", outcome.stalled_s},
               {"most_cycles_in_a_day", outcome.most_cycles_in_a_day},
               {"transition_j", outcome.transition_j},
               {"span_s", outcome.span_s},
               {"active_s", outcome.active_s},
               {"entering_s", outcome.entering_s},
               {"waking_s", outcome.waking_s},
               {"state_s", states}});
  for (std::size_t step = 0; step < result.timeouts.size(); ++step) {
    json["timeouts_s"][run.device.state_names[run.ladder.steps[step].state]] =
        seconds_or_null(result.timeouts[step]);
  }
  return json;
}

/// By octave, leaving out the empty ones.
Json idle_json(const TimeHistogram& idle) {
  Json octaves = Json::array();
  const std::vector<TimeHistogram::Bin> sums = idle.octaves();
  for (std::size_t octave = 0; octave < sums.size(); ++octave) {
    const TimeHistogram::Bin& sum = sums[octave];
    if (sum.count == 0) continue;
    const double from_s = to_seconds(Nanos{1} << octave);
    octaves.push_back({{"from_s", from_s},
                       {"to_s", 2 * from_s},
                       {"periods", sum.count},
                       {"total_s", sum.total / kSecond}});
  }
  return octaves;
}

Json break_evens_json(const Device& device, const Ladder& ladder) {
  Json json = Json::object();
  for (const Step& step : std::span(ladder.steps).first(ladder.count)) {
    json[device.state_names[step.state]] = to_seconds(step.break_even);
  }
  return json;
}

Json run_json(const Run& run, const SimulationSettings& settings) {
  const Outcome& oracle = *run.find(PolicyKind::kOracle);
  Json json = {
      {"trace", run.trace},
      {"device", run.device.name},
      {"requests", oracle.requests},
      {"idle_periods", run.idle.sum().count},
      {"span_s", oracle.span_s},
      {"cycles_per_day", run.ladder.has_budget() ? Json(run.limits.cycles_per_day) : Json()},
      {"max_latency_s", or_null(settings.max_latency_s)},
      {"delay_price_w", settings.delay_price_w},
      {"poll_interval_s", settings.poll_s},
      {"break_even_s", break_evens_json(run.device, run.ladder)}};
  for (const PolicyResult& result : run.results) {
    json["policies"][std::string(name_of(result.kind))] =
        policy_json(run, result, settings.baseline);
  }
  json["idle_histogram"] = idle_json(run.idle);
  return json;
}

/// Empty unless every run has this policy.
std::optional<Outcome> total_of(std::span<const Run> runs, PolicyKind kind) {
  Outcome total;
  double delay_s = 0;
  for (const Run& run : runs) {
    const Outcome* outcome = run.find(kind);
    if (outcome == nullptr) return std::nullopt;
    total.energy_j += outcome->energy_j;
    total.wakeups += outcome->wakeups;
    total.requests += outcome->requests;
    delay_s += outcome->mean_delay_s * static_cast<double>(outcome->requests);
  }
  total.mean_delay_s = delay_s / static_cast<double>(total.requests);
  return total;
}

}  // namespace

std::string summary_json(std::span<const Run> runs, const SimulationSettings& settings) {
  Json json = {{"version", kSummaryVersion}, {"baseline", name_of(settings.baseline)}};
  if (runs.size() == 1) {
    json.update(run_json(runs[0], settings));
    return json_text(json);
  }
  const std::optional<Outcome> baseline = total_of(runs, settings.baseline);
  const std::optional<Outcome> oracle = total_of(runs, PolicyKind::kOracle);
  for (const PolicyResult& result : runs[0].results) {
    const std::optional<Outcome> total = total_of(runs, result.kind);
    if (!total) continue;
    json["policies"][std::string(name_of(result.kind))] =
        totals_json(*total, baseline ? &*baseline : nullptr, oracle ? &*oracle : nullptr);
  }
  for (const Run& run : runs) json["runs"].push_back(run_json(run, settings));
  return json_text(json);
}

std::string devices_json(const std::string& name) {
  Json json;
  for (const ShippedDevice& shipped :
       name.empty() ? shipped_devices() : std::span(&shipped_device(name), 1)) {
    const Device device = parse_device(shipped.text, shipped.name);
    json[device.name] = {
        {"description", device.description},
        {"break_even_s", break_evens_json(device, make_ladder(device.states))},
        {"cycles_per_day",
         device.cycles_per_day == kNoBudget ? Json() : Json(device.cycles_per_day)},
        {"file", shipped.text}};
  }
  return json_text({{"devices", json}});
}

}  // namespace poise::power
