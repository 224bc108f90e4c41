#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "measure/sensors/finders.hpp"
#include "measure/sensors/sysfs.hpp"

namespace poise::measure {
namespace {

bool is_gpu_driver(std::string_view name) {
  return name == "amdgpu" || name == "radeon" || name == "nouveau" || name == "i915" ||
         name == "xe";
}

/// One hwmon device. Its files are named like temp1_input and temp1_label.
class Chip {
 public:
  Chip(Machine& machine, std::filesystem::path folder, std::string name)
      : machine_(machine),
        folder_(std::move(folder)),
        name_(std::move(name)),
        files_(entries(folder_)) {
    const double interval_ms = Attribute(folder_ / "update_interval").number();
    period_s_ = interval_ms > 0 ? interval_ms / 1000 : 0;
  }

  void add_sensors() {
    if (name_ == "ina3221") {
      add_three_rails();
    } else if (name_.starts_with("ina2")) {
      // Input 0 is the voltage across the shunt.
      const std::string label = Attribute(folder_ / "label").text();
      add_rail(label.empty() ? name_ : label, 1);
    } else if (name_ == "amd_energy" || name_ == "zenergy") {
      if (!machine_.has_rail(Role::kProcessor)) add_sockets();
    } else {
      add_meters();
    }
    add_temperatures();
  }

 private:
  /// The stems, such as "temp1", of the files TYPE*SUFFIX.
  [[nodiscard]] std::vector<std::string> stems(std::string_view type,
                                               std::string_view suffix = "_input") const {
    std::vector<std::string> found;
    for (const auto& path : files_) {
      const std::string file = path.filename();
      if (file.starts_with(type) && file.ends_with(suffix))
        found.push_back(file.substr(0, file.size() - suffix.size()));
    }
    return found;
  }
  [[nodiscard]] std::string label(const std::string& stem) const {
    return Attribute(folder_ / (stem + "_label")).text();
  }
  [[nodiscard]] std::string full_name(const std::string& stem) const {
    const std::string text = label(stem);
    return fmt::format("{}.{}", name_, text.empty() ? stem : text);
  }
  Attribute power_file(const std::string& file) {
    return open_power_file(machine_, folder_ / file);
  }

  void add_rail(const std::string& name, int k) {
    Channel rail = named_rail(name);
    rail.period_s = period_s_;
    add_rail_sensor(machine_, rail, power_file(fmt::format("in{}_input", k)),
                    power_file(fmt::format("curr{}_input", k)),
                    power_file(fmt::format("power{}_input", k)), 1e-6);
  }

  /// Inputs 4 to 7 are shunt voltages and sums.
  void add_three_rails() {
    for (int k = 1; k <= 3; ++k) {
      const std::string name = power_file(fmt::format("in{}_label", k)).text();
      if (name != "NC") add_rail(name.empty() ? fmt::format("{}.in{}", name_, k) : name, k);
    }
  }

  /// The same registers as RAPL, widened so that they do not wrap. Cores lie inside sockets.
  void add_sockets() {
    for (const std::string& stem : stems("energy")) {
      const std::string name = label(stem);
      if (!name.starts_with("Esocket")) continue;
      add_file_sensor(machine_, {Kind::kPower, name, Role::kProcessor, Method::kCounter, 1e-3},
                      power_file(stem + "_input"), 1e-6);
    }
  }

  /// Any other chip's power, with its first voltage and current beside it.
  void add_meters() {
    const char* suffix = stems("power").empty() ? "_average" : "_input";
    const std::vector<std::string> meters = stems("power", suffix);
    // The figure of a GPU within a processor includes that processor, so it is never added to one.
    const bool lone_gpu = is_gpu_driver(name_) && !machine_.has_rail(Role::kProcessor);
    const Role role = lone_gpu ? Role::kGpu : Role::kUnknown;
    for (const std::string& stem : meters) {
      const double averaged_ms = Attribute(folder_ / (stem + suffix + "_interval")).number();
      const double period_s = averaged_ms > 1000 * period_s_ ? averaged_ms / 1000 : period_s_;
      add_file_sensor(machine_, {Kind::kPower, full_name(stem), role, Method::kSampled, period_s},
                      power_file(stem + suffix), 1e-6);
    }
    if (meters.empty()) return;
    for (const auto& [type, kind] : {std::pair{"in", Kind::kVoltage}, {"curr", Kind::kCurrent}}) {
      const std::vector<std::string> found = stems(type);
      if (!found.empty())
        add_file_sensor(machine_, {kind, full_name(found[0])},
                        Attribute(folder_ / (found[0] + "_input")), 1e-3);
    }
  }

  void add_temperatures() {
    std::vector<std::pair<std::string, std::string>> sensors;
    for (const std::string& stem : stems("temp")) sensors.emplace_back(stem, full_name(stem));
    const auto prefer = [&](std::string_view better, std::string_view worse) {
      const auto named = [](std::string_view part) {
        return [part](const auto& sensor) { return sensor.second.find(part) != std::string::npos; };
      };
      if (std::ranges::any_of(sensors, named(better))) std::erase_if(sensors, named(worse));
    };
    prefer(".Tdie", ".Tctl");  // Tctl is a scale for fans, up to 27 degrees off.
    prefer(" id ", ".Core ");  // A package reads as its hottest core, and each read wakes a core.
    for (const auto& [stem, name] : sensors) {
      add_file_sensor(machine_, {Kind::kTemperature, name}, Attribute(folder_ / (stem + "_input")),
                      1e-3);
    }
  }

  Machine& machine_;
  std::filesystem::path folder_;
  std::string name_;
  std::vector<std::filesystem::path> files_;
  double period_s_;
};

}  // namespace

std::vector<std::string> find_thermal_zones(Machine& machine) {
  std::vector<std::string> names;
  for (const auto& zone : entries(machine.root / "sys/class/thermal", "thermal_zone")) {
    std::string name = Attribute(zone / "type").text();
    if (is_real_zone(name))
      add_file_sensor(machine, {Kind::kTemperature, name}, Attribute(zone / "temp"), 1e-3);
    std::ranges::replace(name, '-', '_');
    names.push_back(std::move(name));
  }
  return names;
}

void find_hwmon(Machine& machine, const std::vector<std::string>& thermal_zones, bool gpus) {
  for (std::filesystem::path folder : entries(machine.root / "sys/class/hwmon")) {
    // Old drivers keep their files with the device.
    if (!Attribute(folder / "name").is_open()) folder /= "device";
    std::string name = Attribute(folder / "name").text();
    // Asking a disk for its temperature keeps it awake. Supplies are read as batteries.
    const bool left_alone =
        name == "drivetemp" || name == "nvme" || name.starts_with("ucsi") ||
        Attribute(machine.root / "sys/class/power_supply" / name / "type").is_open();
    // A GPU says nothing about work on the CPU, and reading it wakes it.
    if (!gpus && is_gpu_driver(name)) continue;
    if (name.empty() || left_alone || std::ranges::count(thermal_zones, name) > 0) continue;
    Chip(machine, folder, std::move(name)).add_sensors();
  }
}

}  // namespace poise::measure
