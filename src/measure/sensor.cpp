#include "measure/sensor.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "measure/sensors/finders.hpp"

namespace poise::measure {

bool Machine::has_rail(Role role) const {
  return std::ranges::any_of(sensors, [&](const auto& sensor) {
    return std::ranges::any_of(sensor->channels, [&](const Channel& channel) {
      return channel.kind == Kind::kPower && channel.role == role;
    });
  });
}

void Machine::add_problem(std::string problem) {
  if (std::ranges::count(problems, problem) == 0) problems.push_back(std::move(problem));
}

std::filesystem::path system_root() {
  const char* root = std::getenv("POISE_SYSTEM_ROOT");
  return root != nullptr && *root != '\0' ? root : "/";
}

Machine find_sensors(const std::filesystem::path& root, bool gpus) {
  Machine machine{.root = root};
  // Each finder may look at what the earlier ones found, so that no rail is counted twice.
  find_rapl(machine);
  find_jetson(machine);
  find_hwmon(machine, find_thermal_zones(machine), gpus);
  find_pi_pmic(machine);
  find_batteries(machine);
  if (gpus) find_nvidia_gpus(machine);
  find_system_load(machine);
  return machine;
}

}  // namespace poise::measure
