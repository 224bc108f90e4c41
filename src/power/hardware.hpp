#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "power/device.hpp"
#include "power/policy_kind.hpp"
#include "power/simulate.hpp"

/// A device's figures as the registers of the hardware block in rtl/.
namespace poise::power {

struct HardwareSettings {
  double clock_hz = 0;
  PolicyKind policy = PolicyKind::kLearn;  ///< Or kSarsa.
  std::string state;                       ///< If empty, that of the step that saves the most.
  std::optional<double> min_timeout_s;     ///< If empty, what keeps to the cycle budget.
  SimulationSettings limits;               ///< Only its limits are used.
};

struct HardwareSetup {
  Device device;  ///< Reduced to idle and the one sleep state.
  std::uint32_t tick = 0;
  std::uint32_t min_timeout = 0;
  double tick_s = 0;
  bool minimum_decides = false;  ///< It is at least any timeout that learn can choose.
};

/// Throws InputError if no state suits, or if a figure does not fit its register.
HardwareSetup hardware_setup(const Device& device, const HardwareSettings& settings);

std::string hardware_text(const HardwareSetup& setup);
std::string hardware_json(const HardwareSetup& setup);

}  // namespace poise::power
