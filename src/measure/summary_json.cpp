#include <optional>

#include "measure/summary.hpp"

namespace poise::measure {
namespace {

Json per_work(std::optional<double> joules, const Work& work) {
  constexpr double kJoulesPerWattHour = 3600;
  const double energy = joules.value_or(0);
  const auto per_wh = [&](std::uint64_t count) {
    return energy > 0 && count > 0 ? Json(static_cast<double>(count) * kJoulesPerWattHour / energy)
                                   : Json();
  };
  const auto each = [&](std::uint64_t count) {
    return energy > 0 && count > 0 ? Json(energy / static_cast<double>(count)) : Json();
  };
  return {
      {"energy_j", or_null(joules)},
      {"episodes_per_wh", per_wh(work.episodes)},
      {"steps_per_wh", per_wh(work.steps)},
      {"energy_per_decision_j", each(work.steps)},
      {"energy_to_solved_j", each(work.solved)},
  };
}

Json spread_json(const std::optional<Spread>& spread) {
  return spread ? Json{{"deviation", spread->deviation}, {"margin_95", spread->margin}} : Json();
}

/// The temperature sensor with the highest peak.
const ChannelSummary* hottest(const Cost& cost) {
  const ChannelSummary* found = nullptr;
  for (const ChannelSummary& summary : cost.channels) {
    if (summary.channel.kind == Kind::kTemperature &&
        (found == nullptr || summary.peak > found->peak))
      found = &summary;
  }
  return found;
}

}  // namespace

Json cost_json(const Cost& cost) {
  const auto per_run = [&](std::optional<double> total) {
    return total ? std::optional(*total / static_cast<double>(cost.runs)) : std::nullopt;
  };
  const auto known = [](std::uint64_t count) { return count > 0 ? Json(count) : Json(); };
  Json json = {
      {"version", kCostVersion},
      {"seconds", or_null(per_run(cost.seconds))},
      {"cpu_seconds", or_null(per_run(cost.cpu_seconds))},
      {"peak_memory_bytes", or_null(cost.peak_memory_bytes)},
      {"scope", cost.scope.empty() ? Json() : Json(cost.scope)},
      {"mean_power_w", or_null(cost.mean_power_w)},
      {"peak_power_w", or_null(cost.peak_power_w)},
  };
  json.update(per_work(per_run(cost.energy_j), cost.work));
  json["notes"] = cost.notes;

  json["idle_power_w"] = or_null(cost.idle_power_w);
  json["net"] = nullptr;
  if (cost.energy_j && cost.idle_power_w && cost.seconds) {
    const double net = *cost.energy_j - *cost.idle_power_w * *cost.seconds;
    if (net > 0)
      json["net"] = per_work(per_run(net), cost.work);
    else
      json["notes"].push_back(
          "the power was no higher than when idle, so the net energy is unknown");
  }

  const ChannelSummary* hot = hottest(cost);
  json.update(Json{
      {"sound", cost.sound},
      {"partial", cost.partial},
      {"sensor_period_s", or_null(cost.period_s)},
      {"runs", cost.runs},
      {"energy_spread_j", spread_json(cost.energy_spread_j)},
      {"time_spread_s", spread_json(cost.time_spread_s)},
      {"mean_temperature_c", hot != nullptr ? Json(hot->mean) : Json()},
      {"peak_temperature_c", hot != nullptr ? Json(hot->peak) : Json()},
      {"temperature_sensor", hot != nullptr ? Json(hot->channel.name) : Json()},
      {"work",
       {{"episodes", known(cost.work.episodes)},
        {"steps", known(cost.work.steps)},
        {"solved", cost.work.solved}}},
      {"source", cost.source},
      {"telemetry", cost.telemetry.empty() ? Json() : Json(cost.telemetry)},
      {"samples", cost.samples},
      {"started_unix_s", or_null(cost.started_unix_s)},
      {"first_run_unix_s",
       or_null(cost.first_run_unix_s ? cost.first_run_unix_s : cost.started_unix_s)},
      {"utc_offset_s", or_null(cost.utc_offset_s)},
      {"rails", Json::object()},
      {"readings", Json::object()},
  });
  for (const ChannelSummary& summary : cost.channels) {
    if (summary.channel.kind != Kind::kPower) {
      json["readings"][summary.channel.key()] = {{"mean", summary.mean}, {"peak", summary.peak}};
      continue;
    }
    Json& rail = json["rails"][summary.channel.name];
    rail = {{"counted", summary.counted},
            {"method",
             summary.channel.method == Method::kCounter ? "energy counter" : "integrated power"},
            {"mean_power_w", summary.mean},
            {"peak_power_w", summary.peak}};
    rail.update(per_work(per_run(summary.energy_j), cost.work));
  }
  return json;
}

}  // namespace poise::measure
