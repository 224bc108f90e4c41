#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

#include "measure/summary.hpp"
#include "support/text_table.hpp"

namespace poise::measure {
namespace {

/// Four significant digits, and no exponent on large numbers.
std::string figure(const Json& value) {
  if (!value.is_number()) return "-";
  const auto number = value.get<double>();
  return std::abs(number) >= 1000 ? fmt::format("{:.0f}", number) : fmt::format("{:.4g}", number);
}

std::string with_spread(const Json& value, const Json& spread) {
  return spread.is_null()
             ? figure(value)
             : fmt::format("{} ± {:.2g}", figure(value), spread.at("margin_95").get<double>());
}

std::string time_text(const Json& cost) {
  std::string text = cost.at("seconds").is_null()
                         ? "unknown"
                         : with_spread(cost.at("seconds"), cost.at("time_spread_s")) + " s";
  if (cost.at("runs") > 1) text += fmt::format(" a run over {} runs", figure(cost.at("runs")));
  if (!cost.at("cpu_seconds").is_null())
    text += fmt::format(", {} s of CPU", figure(cost.at("cpu_seconds")));
  if (const Json& bytes = cost.at("peak_memory_bytes"); !bytes.is_null()) {
    text += fmt::format(", {:.1f} MiB at peak", bytes.get<double>() / (1 << 20));
  }
  return text;
}

std::string per_work_text(const Json& figures) {
  std::vector<std::string> parts;
  for (const auto& [key, unit] : {std::pair{"episodes_per_wh", "episodes/Wh"},
                                  {"steps_per_wh", "steps/Wh"},
                                  {"energy_per_decision_j", "J a decision"},
                                  {"energy_to_solved_j", "J to solve"}}) {
    if (!figures.at(key).is_null())
      parts.push_back(fmt::format("{} {}", figure(figures.at(key)), unit));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string channel_tables(const Json& cost) {
  TextTable rails = {{"rail", "in total", "mean W", "peak W", "J"}};
  const bool episodes = !cost.at("work").at("episodes").is_null();
  if (episodes) rails[0].emplace_back("episodes/Wh");
  for (const auto& [name, rail] : cost.at("rails").items()) {
    rails.push_back({name, rail.at("counted") == true ? "yes" : "no",
                     figure(rail.at("mean_power_w")), figure(rail.at("peak_power_w")),
                     figure(rail.at("energy_j"))});
    if (episodes) rails.back().push_back(figure(rail.at("episodes_per_wh")));
  }
  TextTable readings = {{"reading", "mean", "peak"}};
  for (const auto& [key, reading] : cost.at("readings").items()) {
    readings.push_back({key, figure(reading.at("mean")), figure(reading.at("peak"))});
  }
  return (rails.size() > 1 ? '\n' + aligned_text(rails, 2) : "") +
         (readings.size() > 1 ? '\n' + aligned_text(readings) : "");
}

}  // namespace

std::string cost_text(const Json& cost, bool detailed) {
  TextTable lines;
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) lines.push_back({label, text});
  };
  if (cost.at("source") != "sensors")
    add("log", fmt::format("{}, {} row(s)", cost.at("source").get<std::string>(),
                           figure(cost.at("samples"))));
  add("time", time_text(cost));
  add("energy", cost.at("energy_j").is_null()
                    ? "unavailable"
                    : with_spread(cost.at("energy_j"), cost.at("energy_spread_j")) + " J" +
                          (cost.at("partial") == true ? " (partial)" : ""));
  add("", per_work_text(cost));
  if (const Json& net = cost.at("net"); !net.is_null()) {
    add("net", fmt::format("{} J above an idle {} W", figure(net.at("energy_j")),
                           figure(cost.at("idle_power_w"))));
    add("", per_work_text(net));
  }
  if (!cost.at("mean_power_w").is_null()) {
    add("power", fmt::format("{} W mean, {} W peak", figure(cost.at("mean_power_w")),
                             figure(cost.at("peak_power_w"))));
    add("covers", cost.at("scope").get<std::string>());
  }
  if (const Json& sensor = cost.at("temperature_sensor"); !sensor.is_null()) {
    add("heat", fmt::format("{} °C mean, {} °C peak, at {}", figure(cost.at("mean_temperature_c")),
                            figure(cost.at("peak_temperature_c")), sensor.get<std::string>()));
  }
  for (const Json& note : cost.at("notes")) add("note", note.get<std::string>());
  return aligned_text(lines, 2) + (detailed ? channel_tables(cost) : "");
}

}  // namespace poise::measure
