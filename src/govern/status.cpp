#include "govern/status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "power/summary.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text_table.hpp"
#include "tabular/text.hpp"

namespace poise::govern {
namespace {

constexpr int kStatusVersion = 1;

Json device_json(const DeviceStatus& device) {
  const bool watched = !device.kernel.empty();
  const auto known = [&](const auto& value) { return watched ? Json(value) : Json(nullptr); };
  const Totals& totals = device.totals;
  const auto total = [&](const auto& value) {
    return totals.seconds > 0 ? Json(value) : known(value);
  };
  return {{"id", device.id},
          {"kernel_name", known(device.kernel)},
          {"method", name_of(device.method)},
          {"model", known(device.model)},
          {"state", device.state},
          {"idle_s", known(device.idle_s)},
          {"timeout_s", or_null(device.timeout_s)},
          {"cycles_used", known(device.cycles_used)},
          {"cycles_per_day", or_null(device.cycles_per_day)},
          {"watched_s", total(totals.seconds)},
          {"energy_j", total(totals.governed.energy_j)},
          {"baseline_energy_j", total(totals.baseline.energy_j)},
          {"always_on_energy_j", total(totals.always_on.energy_j)},
          {"sleeps", total(totals.governed.sleeps)},
          {"baseline_sleeps", total(totals.baseline.sleeps)},
          {"unseen_wakeups", total(totals.unseen_wakeups)},
          {"problem", device.problem.empty() ? Json(nullptr) : Json(device.problem)}};
}

std::vector<std::string> status_row(const Json& device) {
  const auto text = [&](const char* key) {
    return device.at(key).is_null() ? "-" : tabular::shown(device.at(key).get<std::string>());
  };
  const auto time = [&](const char* key) {
    return device.at(key).is_null() ? "-" : power::time_text(device.at(key));
  };
  std::vector<std::string> row = {text("id"),    text("kernel_name"), text("method"),
                                  text("model"), text("state"),       time("timeout_s")};
  if (device.at("energy_j").is_null()) return row;
  const double energy_j = device.at("energy_j");
  const auto saved = [&](const char* key) {
    const double other_j = device.at(key);
    return other_j > 0 ? fmt::format("{:.1f}%", 100 * (1 - energy_j / other_j)) : "-";
  };
  const Json& used = device.at("cycles_used");
  const Json& budget = device.at("cycles_per_day");
  row.insert(row.end(), {(used.is_null() ? "-" : used.dump()) +
                             (budget.is_null() ? "" : " of " + budget.dump()),
                         time("watched_s"), fmt::format("{:.2f}", energy_j / 3600),
                         saved("baseline_energy_j"), saved("always_on_energy_j")});
  return row;
}

std::string status_table(const Json& status) {
  if (status.at("devices").empty()) return "No spinning disk or wireless interface was found.\n";
  TextTable table = {{"device", "name", "method", "model", "state", "timeout", "cycles in 24 h",
                      "watched", "energy (Wh)",
                      fmt::format("saved vs {:g} s", status.at("baseline_s").get<double>()),
                      "vs always on"}};
  std::string notes;
  bool observes = false;
  for (const Json& device : status.at("devices")) {
    table.push_back(status_row(device));
    table.back().resize(table[0].size(), "-");
    observes = observes || device.at("method") == name_of(Method::kObserve);
    if (device.at("problem").is_null()) continue;
    notes += fmt::format("{}: {}\n", table.back()[0], device.at("problem").get<std::string>());
  }
  notes += "Energy is estimated from each model's figures.\n";
  if (observes)
    notes += "An observed device is left alone; its row shows what would have happened.\n";
  if (status.at("running") == false)
    notes += "The governor has stopped; this is its last report.\n";
  return aligned_text(table, 5) + '\n' + notes;
}

std::string label_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\\' || letter == '"' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return escaped;
}

}  // namespace

std::string status_json(std::span<const DeviceStatus> devices, const Settings& settings,
                        Nanos valid_until) {
  Json status = {{"version", kStatusVersion},
                 {"valid_until_boot_s", power::to_seconds(valid_until)},
                 {"interval_s", settings.interval_s},
                 {"baseline_s", settings.baseline_s},
                 {"devices", Json::array()}};
  for (const DeviceStatus& device : devices) status["devices"].push_back(device_json(device));
  return json_text(status);
}

std::string shown_status(const std::string& text, Nanos boot, bool json) {
  try {
    Json status = parse_json(text);
    if (status.at("version") > kStatusVersion)
      throw InputError("the running governor is of a later release");
    status["running"] = power::to_seconds(boot) < status.at("valid_until_boot_s").get<double>();
    status.erase("valid_until_boot_s");
    return json ? json_text(status) : status_table(status);
  } catch (const Json::exception& error) {
    throw InputError("the status file is damaged: {}", error.what());
  }
}

bool is_current(const std::string& text, Nanos boot) {
  return Json::parse(shown_status(text, boot, true)).at("running");
}

bool metrics_show_action(std::string_view text) {
  return std::ranges::any_of(kMethodNames, [&](std::string_view method) {
    return method != name_of(Method::kObserve) &&
           text.find(fmt::format("\",method=\"{}\"}}", method)) != text.npos;
  });
}

std::string status_metrics(std::span<const DeviceStatus> devices) {
  std::string text;
  const auto out = std::back_inserter(text);
  const auto metric = [&](std::string_view name, std::string_view help, const auto& value_of) {
    fmt::format_to(out, "# HELP poise_{0} {1}.\n# TYPE poise_{0} {2}\n", name, help,
                   name.ends_with("_total") ? "counter" : "gauge");
    for (const DeviceStatus& device : devices) {
      const std::optional<double> value = value_of(device);
      if (!value || (device.kernel.empty() && name != "watched")) continue;
      fmt::format_to(out, "poise_{}{{device=\"{}\",method=\"{}\"}} {}\n", name,
                     label_text(device.id), name_of(device.method), *value);
    }
  };
  using Status = const DeviceStatus&;
  metric("watched", "Whether the device is there and its counters are read",
         [](Status s) { return !s.kernel.empty(); });
  metric("problem", "Whether something keeps it from sleeping",
         [](Status s) { return !s.problem.empty(); });
  metric("asleep", "Whether it is in a sleep state", [](Status s) { return s.asleep; });
  metric("idle_seconds", "Time since its last request", [](Status s) { return s.idle_s; });
  metric("timeout_seconds", "The present timeout", [](Status s) { return s.timeout_s; });
  metric("cycles_used", "Sleep cycles in the last 24 hours",
         [](Status s) { return s.cycles_used; });
  metric("cycles_allowed", "The most cycles in 24 hours",
         [](Status s) { return s.cycles_per_day; });
  metric("sleeps_total", "Times that it was put to sleep",
         [](Status s) { return s.totals.governed.sleeps; });
  metric("baseline_sleeps_total", "The same under the fixed timeout",
         [](Status s) { return s.totals.baseline.sleeps; });
  metric("unseen_wakeups_total", "Wake-ups that its counters missed",
         [](Status s) { return s.totals.unseen_wakeups; });
  metric("energy_joules_total", "Estimated energy",
         [](Status s) { return s.totals.governed.energy_j; });
  metric("baseline_energy_joules_total", "The same under the fixed timeout",
         [](Status s) { return s.totals.baseline.energy_j; });
  metric("always_on_energy_joules_total", "The same had it never slept",
         [](Status s) { return s.totals.always_on.energy_j; });
  return text;
}

}  // namespace poise::govern
