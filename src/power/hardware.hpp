#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "power/device.hpp"
#include "power/hardware_model.hpp"
#include "power/policy_kind.hpp"
#include "power/simulate.hpp"

/// A device's figures as the registers of the hardware block in rtl/.
namespace poise::power {

struct HardwareSettings {
  double clock_hz = 0;
  PolicyKind policy = PolicyKind::kLearnSmall;  ///< Or kSarsaFixed.
  std::string state;                            ///< If empty, that of the step that saves the most.
  double min_timeout_s = 0;
  SimulationSettings limits;  ///< Only its limits are used.
};

struct HardwareSetup {
  Device device;  ///< Reduced to idle and the one sleep state.
  PolicyKind policy = PolicyKind::kLearnSmall;
  std::uint32_t cycles_per_day = kNoBudget;
  std::uint32_t tick = 0;
  std::uint32_t min_timeout = 0;
  SleepBudget budget;
  double tick_s = 0;
  bool minimum_decides = false;  ///< It is at least any timeout that learn can choose.
};

/// Throws InputError if no state suits, or if a figure does not fit its register.
HardwareSetup hardware_setup(const Device& device, const HardwareSettings& settings);

/// A trace on the block, whose result comes first, and on other policies with the same one state.
struct HardwareTrial {
  SimulationSettings settings;
  Run run;
};

/// `watcher` is asked only about the block.
HardwareTrial try_hardware(const HardwareSetup& setup, const SimulationSettings& limits,
                           const TraceSource& trace, const Watcher& watcher = {});

std::string hardware_text(const HardwareSetup& setup, const std::optional<HardwareTrial>& trial);
std::string hardware_json(const HardwareSetup& setup, const std::optional<HardwareTrial>& trial);

}  // namespace poise::power
