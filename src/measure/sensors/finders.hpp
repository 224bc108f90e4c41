#pragma once

#include <string>
#include <vector>

#include "measure/sensor.hpp"

/// Each adds to the machine the sensors of one kernel or driver interface.
namespace poise::measure {

void find_rapl(Machine& machine);
/// JetPack 4's rails, and every Jetson's GPU load. Later JetPacks' rails are in hwmon.
void find_jetson(Machine& machine);
/// Gives the zones' names, under which they may show again in hwmon.
std::vector<std::string> find_thermal_zones(Machine& machine);
void find_hwmon(Machine& machine, const std::vector<std::string>& thermal_zones, bool gpus);
void find_pi_pmic(Machine& machine);
void find_batteries(Machine& machine);
void find_nvidia_gpus(Machine& machine);
void find_system_load(Machine& machine);

}  // namespace poise::measure
