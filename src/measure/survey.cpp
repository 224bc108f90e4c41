#include "measure/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <thread>

#include "measure/meter.hpp"
#include "measure/sensors/process.hpp"
#include "measure/threads.hpp"
#include "support/text_table.hpp"

namespace poise::measure {
namespace {

std::string why_no_sensor(const std::filesystem::path& root) {
  const std::string model = Attribute(root / "sys/firmware/devicetree/base/model").text();
  if (!model.empty()) return fmt::format("this board ({}) shows no power sensor", model);
  if (Attribute(root / "sys/devices/system/cpu/modalias").text().find("x86") == std::string::npos) {
    return "the kernel shows no power sensor";
  }
  return "the kernel shows no RAPL counters: virtual machines and containers hide them; on a real "
         "machine, run sudo modprobe intel_rapl_msr (AMD needs Linux 5.11)";
}

}  // namespace

Json sensors_json() {
  const Machine machine = find_sensors(system_root(), true);
  std::vector<Channel> channels;
  double wait_s = 0;
  for (const auto& sensor : machine.sensors) {
    channels.insert(channels.end(), sensor->channels.begin(), sensor->channels.end());
    // Long enough for a counter to move, and for a slow sensor to answer.
    const Channel& first = sensor->channels[0];
    if (first.kind == Kind::kPower)
      wait_s = std::max(wait_s, first.method == Method::kCounter ? 0.02 + 2 * first.period_s : 0.1);
  }
  tidy_names(channels);
  Meter meter({.interval_s = 0.02}, machine, std::make_shared<ThisProcess>());
  meter.start();
  std::this_thread::sleep_for(to_duration(wait_s));
  meter.read();
  const Cost cost = meter.stop();

  Json readings = Json::object();
  for (const Channel& channel : channels) {
    if (channel.kind != Kind::kLoad || channel.name != "all_cores")
      readings[channel.key()] = nullptr;
  }
  for (const ChannelSummary& summary : cost.channels) {
    if (readings.contains(summary.channel.key())) readings[summary.channel.key()] = summary.mean;
  }
  const bool available = std::ranges::any_of(cost.channels, &ChannelSummary::counted);
  std::vector<std::string> problems = machine.problems;
  if (!available) {
    const Total total = choose_total(channels, {});
    if (!total.channels.empty()) problems.push_back(total.scope + " gives no reading");
    if (total.channels.empty() && !total.scope.empty()) problems.push_back(total.scope);
    if (problems.empty()) problems.push_back(why_no_sensor(machine.root));
    problems.emplace_back(
        "an outside meter works anywhere: log it, then run poise measure --log FILE --run RUN");
  }
  return {{"energy_available", available},
          {"scope", available ? Json(cost.scope) : Json()},
          {"problems", problems},
          {"readings", readings}};
}

std::string sensors_text(const Json& sensors) {
  const Json& scope = sensors.at("scope");
  std::string text =
      fmt::format("energy: {}\n", scope.is_null() ? "unavailable" : scope.get<std::string>());
  for (const Json& problem : sensors.at("problems"))
    text += fmt::format("  {}\n", problem.get<std::string>());
  TextTable table = {{"sensor", "now"}};
  for (const auto& [key, value] : sensors.at("readings").items()) {
    table.push_back(
        {key, value.is_null() ? "no reading" : fmt::format("{:.5g}", value.get<double>())});
  }
  return table.size() > 1 ? text + '\n' + aligned_text(table) : text;
}

}  // namespace poise::measure
