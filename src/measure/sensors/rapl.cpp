#include <fmt/core.h>

#include <cmath>
#include <map>

#include "measure/sensors/finders.hpp"
#include "measure/sensors/sysfs.hpp"

namespace poise::measure {
namespace {

/// On Zen 1 and 2, every die of a package shows the package's one counter.
class MirroredDies {
 public:
  bool is_mirror(const std::string& name, const Attribute& counter) {
    constexpr double kSameCounterMicrojoules = 5e6;
    const std::size_t die = name.find("-die-");
    if (die == name.npos) return false;
    const double now = counter.number();
    const auto [first, is_first] = first_die_.try_emplace(name.substr(0, die), now);
    return !is_first && std::abs(now - first->second) < kSameCounterMicrojoules;
  }

 private:
  std::map<std::string, double> first_die_;
};

Role zone_role(const std::string& name) {
  if (name.starts_with("package") || name == "dram") return Role::kProcessor;
  return name.starts_with("psys") ? Role::kPlatform : Role::kInside;
}

}  // namespace

void find_rapl(Machine& machine) {
  const std::filesystem::path powercap = machine.root / "sys/class/powercap";
  // Parents sort before their children. The MMIO zones are a second view of the same counters.
  std::vector<std::filesystem::path> zones = entries(powercap, "intel-rapl:");
  if (zones.empty()) zones = entries(powercap, "intel-rapl-mmio:");
  if (zones.empty()) return;
  const bool amd =
      Attribute(machine.root / "sys/devices/system/cpu/modalias").text().find("ven0002") !=
      std::string::npos;

  MirroredDies dies;
  std::map<std::string, std::string> names;
  for (const std::filesystem::path& zone : zones) {
    const std::string id = zone.filename();
    std::string name = Attribute(zone / "name").text();
    Attribute counter = open_power_file(machine, zone / "energy_uj");
    // AMD's core zone is that of one core.
    if (name.empty() || (amd && name == "core") || dies.is_mirror(name, counter)) continue;
    const Role role = zone_role(name);
    if (id.find(':') != id.rfind(':')) {
      const auto parent = names.find(id.substr(0, id.rfind(':')));
      if (parent == names.end()) continue;
      name = fmt::format("{}.{}", parent->second, name);
    }
    names[id] = name;
    const double range_j = Attribute(zone / "max_energy_range_uj").number() * 1e-6;
    add_file_sensor(machine,
                    {Kind::kPower, name, role, Method::kCounter, 1e-3, range_j > 0 ? range_j : 0},
                    std::move(counter), 1e-6);
  }
}

}  // namespace poise::measure
