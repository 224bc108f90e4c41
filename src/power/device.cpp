#include "power/device.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <optional>

#include "power/toml_fields.hpp"
#include "support/error.hpp"
#include "support/names.hpp"
#include "support/toml.hpp"
#include "tabular/text.hpp"

namespace poise::power {
namespace {

constexpr int kDeviceVersion = 1;

void add_state(Device& device, const toml::table& table, std::string_view origin) {
  static constexpr std::array<std::string_view, 7> kKeys = {
      "name", "power_w", "enter_s", "enter_j", "wake_s", "wake_j", "wears"};
  constexpr double kLongest = to_seconds(kDay);
  const TomlFields fields(table, origin, kKeys);
  const std::string name = fields.text("name", fmt::format("state {}", device.states.size() + 1));
  const State state{.power_w = fields.figure("power_w"),
                    .enter_s = fields.figure("enter_s", 0, kLongest),
                    .enter_j = fields.figure("enter_j", 0),
                    .wake_s = fields.figure("wake_s", 0, kLongest),
                    .wake_j = fields.figure("wake_j", 0),
                    .wears = fields.get<bool>("wears", "true or false", true)};
  if (device.states.empty()) {
    if (state.round_trip_s() + state.enter_j + state.wake_j > 0) {
      fields.fail("",
                  "the first state is the idle one, so it has no time or energy to enter or wake");
    }
    if (state.power_w > device.active_w) fields.fail("power_w", "idle power is above active_w");
  } else if (state.power_w >= device.states.back().power_w) {
    fields.fail("power_w",
                fmt::format("'{}' draws no less than '{}'; list states from the shallowest",
                            tabular::shown(name), tabular::shown(device.state_names.back())));
  }
  if (std::ranges::count(device.state_names, name) > 0) {
    fields.fail("name", fmt::format("two states are named '{}'", tabular::shown(name)));
  }
  if (device.states.size() > kMaxSteps) {
    fields.fail("", fmt::format("the limit is {} sleep states", kMaxSteps));
  }
  device.states.push_back(state);
  device.state_names.push_back(name);
}

Device device_of(const toml::table& table, std::string_view origin) {
  static constexpr std::array<std::string_view, 6> kKeys = {
      "version", "name", "description", "active_w", "cycles_per_day", "states"};
  const TomlFields fields(table, origin, kKeys);
  if (fields.figure("version", kDeviceVersion) > kDeviceVersion) {
    fields.fail("version", "this file needs a later release of Poise");
  }
  Device device{
      .name = fields.text("name", std::filesystem::path(origin).stem().string()),
      .description = fields.text("description", ""),
      .active_w = fields.figure("active_w"),
      .cycles_per_day = whole_cycles(fields.figure("cycles_per_day", kNoBudget, INFINITY))};
  const toml::array* states = table["states"].as_array();
  if (states == nullptr || !states->is_array_of_tables()) {
    fields.fail("states", "list the states as [[states]], the idle one first");
  }
  for (const toml::node& state : *states) add_state(device, *state.as_table(), origin);
  return device;
}

}  // namespace

std::uint32_t whole_cycles(double per_day) {
  return static_cast<std::uint32_t>(std::min<double>(per_day, kNoBudget));
}

Device parse_device(std::string_view text, std::string_view origin) {
  return device_of(parse_toml(text, origin), origin);
}

const ShippedDevice& shipped_device(std::string_view name) {
  std::vector<std::string_view> names;
  for (const ShippedDevice& device : shipped_devices()) names.push_back(device.name);
  return shipped_devices()[find_name("device", name, names)];
}

Device load_device(const std::string& name_or_path) { return load_device_from({}, name_or_path); }

Device load_device_from(const std::filesystem::path& folder, const std::string& name_or_path) {
  if (name_or_path.find_first_of("./") != std::string::npos) {
    const std::filesystem::path path = folder / name_or_path;
    return device_of(read_toml(path), path.native());
  }
  const ShippedDevice& device = shipped_device(name_or_path);
  return parse_device(device.text, device.name);
}

}  // namespace poise::power
