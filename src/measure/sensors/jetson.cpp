#include <fmt/core.h>

#include <utility>

#include "measure/sensors/finders.hpp"
#include "measure/sensors/sysfs.hpp"

namespace poise::measure {
namespace {

void add_jetpack4_rails(Machine& machine, const std::filesystem::path& device) {
  for (int k = 0; k < 3; ++k) {
    const auto file = [&](fmt::format_string<int&> name) {
      return open_power_file(machine, device / fmt::format(name, k));
    };
    // Without its name, a rail's place in the total is unknown.
    const std::string name = file("rail_name_{}").text();
    if (name == "NC") continue;
    add_rail_sensor(machine, named_rail(name.empty() ? fmt::format("rail{}", k) : name),
                    file("in_voltage{}_input"), file("in_current{}_input"),
                    file("in_power{}_input"), 1e-3);
  }
}

void add_gpu_load(Machine& machine) {
  std::vector<std::filesystem::path> places;
  for (const auto& entry : entries(machine.root / "sys/class/devfreq")) {
    const std::string name = Attribute(entry / "device/of_node/name").text();
    if (name == "gpu" || name == "gp10b" || name == "gv11b" || name == "ga10b")
      places.push_back(entry / "device");
  }
  for (const char* device : {"gpu.0", "platform/gpu.0", "platform/bus@0/17000000.gpu"}) {
    places.push_back(machine.root / "sys/devices" / device);
  }
  for (const auto& place : places) {
    Attribute thousandths(place / "load");
    if (thousandths.is_open())
      return add_file_sensor(machine, {Kind::kLoad, "gpu"}, std::move(thousandths), 0.1);
  }
}

}  // namespace

void find_jetson(Machine& machine) {
  for (const auto& chip : entries(machine.root / "sys/bus/i2c/drivers/ina3221x")) {
    for (const auto& device : entries(chip, "iio:device")) add_jetpack4_rails(machine, device);
  }
  add_gpu_load(machine);
}

}  // namespace poise::measure
