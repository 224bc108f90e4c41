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
constexpr std::array<std::string_view, 7> kDeviceKeys = {
    "version", "name", "description", "active_w", "cycles_per_day", "rated_cycles", "states"};

void add_state(Device& device, const toml::table& table, std::string_view origin) {
  static constexpr std::array<std::string_view, 7> kKeys = {
      "name", "power_w", "enter_s", "enter_j", "wake_s", "wake_j", "wears"};
  constexpr double kLongest = to_seconds(kDay);
  for (const std::string_view key : kDeviceKeys) {
    if (key == "name" || !table.contains(key)) continue;
    throw InputError("{}, line {}: {} belongs to the device; move it above the first [[states]]",
                     origin, table.get(key)->source().begin.line, key);
  }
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

std::uint32_t budget_in(const toml::table& table, const TomlFields& fields) {
  const double rating = fields.figure("rated_cycles", INFINITY, INFINITY);
  if (rating < kDaysOfLife && !table.contains("cycles_per_day")) {
    fields.fail("rated_cycles", fmt::format("{:g} cycles in five years are under one a day; give "
                                            "cycles_per_day if that is meant",
                                            rating));
  }
  return whole_cycles(fields.figure("cycles_per_day", rating / kDaysOfLife, INFINITY));
}

/// An omitted energy, or a time in milliseconds, makes sleep look cheaper than it is.
void warn_of_cheap_transitions(const Device& device, std::string_view origin) {
  for (std::size_t at = 1; at < device.states.size(); ++at) {
    const State& state = device.states[at];
    const auto warn = [&](std::string_view kind, double seconds, double joules) {
      fmt::print(stderr,
                 "poise: {0}: '{1}' has {2}_s = {3:g} but {2}_j = {4:g}, no more than sleep itself "
                 "draws in that time; if the energy is missing or the time is not in seconds, "
                 "savings will be overstated\n",
                 origin, tabular::shown(device.state_names[at]), kind, seconds, joules);
    };
    if (state.wake_s > 0 && state.wake_j <= state.power_w * state.wake_s) {
      warn("wake", state.wake_s, state.wake_j);
    } else if (state.enter_s > 0 && (state.enter_j == 0 || state.overhead_j() < 0)) {
      // A disk may coast for next to nothing, so a cheap entry alone is no sign.
      warn("enter", state.enter_s, state.enter_j);
    }
  }
}

Device device_of(const toml::table& table, std::string_view origin) {
  const TomlFields fields(table, origin, kDeviceKeys);
  if (fields.figure("version", kDeviceVersion) > kDeviceVersion) {
    fields.fail("version", "this file needs a later release of Poise");
  }
  Device device{.name = fields.text("name", std::filesystem::path(origin).stem().string()),
                .description = fields.text("description", ""),
                .active_w = fields.figure("active_w"),
                .cycles_per_day = budget_in(table, fields)};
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
    Device device = device_of(read_toml(path), path.native());
    warn_of_cheap_transitions(device, path.native());
    return device;
  }
  const ShippedDevice& device = shipped_device(name_or_path);
  return parse_device(device.text, device.name);
}

}  // namespace poise::power
