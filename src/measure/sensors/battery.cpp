#include <cmath>
#include <memory>
#include <utility>

#include "measure/sensors/finders.hpp"
#include "measure/sensors/sysfs.hpp"

namespace poise::measure {
namespace {

class Battery : public Sensor {
 public:
  explicit Battery(const std::filesystem::path& folder)
      : status_(folder / "status"),
        microvolts_(folder / "voltage_now"),
        microamps_(folder / "current_now"),
        microwatts_(folder / "power_now") {
    // No driver says how often its gauge updates; several seconds is usual.
    constexpr double kAssumedPeriod = 5;
    const std::string name = folder.filename();
    channels = {{Kind::kPower, name, Role::kBattery, Method::kSampled, kAssumedPeriod},
                {Kind::kVoltage, name},
                {Kind::kCurrent, name}};
    rest_s = 1;
  }

  [[nodiscard]] bool has_gauge() const {
    return microwatts_.is_open() || (microvolts_.is_open() && microamps_.is_open());
  }
  [[nodiscard]] bool discharging() const { return status_.text() == "Discharging"; }

  void read(std::span<double> values) override {
    if (!discharging()) return;
    // Drivers disagree on the sign.
    values[1] = microvolts_.number() * 1e-6;
    values[2] = std::abs(microamps_.number()) * 1e-6;
    const double watts = std::abs(microwatts_.number()) * 1e-6;
    values[0] = watts > 0 ? watts : values[1] * values[2];
  }

 private:
  Attribute status_;
  Attribute microvolts_;
  Attribute microamps_;
  Attribute microwatts_;
};

}  // namespace

void find_batteries(Machine& machine) {
  const bool needed = !machine.has_rail(Role::kProcessor) && !machine.has_rail(Role::kInput);
  for (const auto& supply : entries(machine.root / "sys/class/power_supply")) {
    // A mouse's battery has the scope "Device".
    if (Attribute(supply / "type").text() != "Battery" ||
        Attribute(supply / "scope").text() == "Device")
      continue;
    auto battery = std::make_shared<Battery>(supply);
    if (!battery->has_gauge()) continue;
    // Its status is slow to read, so it is asked for only where it decides the total.
    if (needed && !battery->discharging()) {
      machine.add_problem(
          "a battery measures the machine only while it discharges: unplug the charger");
    } else {
      machine.sensors.push_back(std::move(battery));
    }
  }
}

}  // namespace poise::measure
