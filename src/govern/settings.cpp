#include "govern/settings.hpp"

#include <algorithm>
#include <cmath>

#include "power/toml_fields.hpp"

namespace poise::govern {
namespace {

using power::TomlFields;

constexpr int kSettingsVersion = 1;

Words command_in(const toml::table& table, const TomlFields& fields, std::string_view key) {
  if (!table.contains(key)) return {};
  const toml::array* words = table[key].as_array();
  if (words == nullptr || !words->is_homogeneous<std::string>()) {
    fields.fail(key,
                fmt::format(R"({} must list a program and its arguments, as in ["iw", "dev"]; )"
                            "no shell is used",
                            key));
  }
  Words command;
  for (const toml::node& word : *words) command.push_back(word.ref<std::string>());
  return command;
}

DeviceSettings device_in(const toml::table& table, const std::filesystem::path& path) {
  static constexpr std::array<std::string_view, 11> kKeys = {
      "name",         "method",         "model",         "timeout_s",     "min_timeout_s",
      "rated_cycles", "cycles_per_day", "delay_price_w", "max_latency_s", "sleep",
      "wake"};
  const TomlFields fields(table, path.native(), kKeys);
  const auto figure = [&](std::string_view key, double most) {
    return table.contains(key) ? std::optional(fields.figure(key, {}, most)) : std::nullopt;
  };
  DeviceSettings device{.name = fields.get<std::string>("name", "text in quotes", {}),
                        .timeout_s = figure("timeout_s", 1e9),
                        .min_timeout_s = fields.figure("min_timeout_s", 0, 1e9),
                        .rated_cycles = figure("rated_cycles", kMostCycles),
                        .cycles_per_day = figure("cycles_per_day", INFINITY),
                        .delay_price_w = fields.figure("delay_price_w", 0),
                        .max_latency_s = fields.figure("max_latency_s", 1e9, 1e9),
                        .sleep = command_in(table, fields, "sleep"),
                        .wake = command_in(table, fields, "wake")};
  const auto with_text = [&](std::string_view key, const auto& use) {
    if (!table.contains(key)) return;
    const std::string text = fields.text(key, "");
    try {
      use(text);
    } catch (const InputError& error) {
      fields.fail(key, error.what());
    }
  };
  with_text("method", [&](const std::string& name) { device.method = find_method(name); });
  with_text("model", [&](const std::string& name) {
    device.model = power::load_device_from(path.parent_path(), name);
  });
  if (device.method == Method::kAuto && !device.sleep.empty()) device.method = Method::kCommand;
  if (device.method == Method::kCommand && device.sleep.empty()) {
    fields.fail("method", "this method needs a sleep command");
  }
  return device;
}

}  // namespace

Method find_method(std::string_view name) {
  return static_cast<Method>(find_name("method", tabular::shown(name), kMethodNames));
}

bool Settings::acts() const {
  return !observe && std::ranges::any_of(devices, [](const DeviceSettings& device) {
    return device.method != Method::kObserve;
  });
}

void Settings::default_folders(const std::filesystem::path& root) {
  if (state_dir.empty()) state_dir = root / "var/lib/poise";
  if (run_dir.empty()) run_dir = root / "run/poise";
}

Settings read_settings(const std::filesystem::path& path) {
  static constexpr std::array<std::string_view, 8> kKeys = {
      "version",   "interval_s", "check_interval_s", "baseline_s",
      "state_dir", "run_dir",    "prometheus",       "devices"};
  const toml::table table = read_toml(path);
  const TomlFields fields(table, path.native(), kKeys);
  if (fields.figure("version", kSettingsVersion) > kSettingsVersion) {
    fields.fail("version", "this file needs a later release of Poise");
  }
  const auto place = [&](std::string_view key) {
    return table.contains(key) ? path.parent_path() / fields.text(key, "")
                               : std::filesystem::path();
  };
  Settings settings{.state_dir = place("state_dir"),
                    .run_dir = place("run_dir"),
                    .prometheus = place("prometheus")};
  settings.interval_s = fields.figure("interval_s", settings.interval_s, kMostInterval);
  if (settings.interval_s < kLeastInterval) {
    fields.fail("interval_s", fmt::format("interval_s must be at least {}", kLeastInterval));
  }
  settings.check_interval_s = fields.figure("check_interval_s", settings.check_interval_s, 86'400);
  settings.baseline_s = fields.figure("baseline_s", settings.baseline_s, 1e9);
  if (!table.contains("devices")) return settings;

  const toml::array* devices = table["devices"].as_array();
  if (devices == nullptr || !devices->is_array_of_tables()) {
    fields.fail("devices", "list each device under a [[devices]] of its own");
  }
  for (const toml::node& device : *devices)
    settings.devices.push_back(device_in(*device.as_table(), path));
  return settings;
}

}  // namespace poise::govern
