#include "power/hardware.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "poise_power.h"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/names.hpp"
#include "support/text_table.hpp"

namespace poise::power {
namespace {

constexpr double kTicks = POISE_POWER_TICKS_PER_BREAK_EVEN;
static_assert(kTicks == Ladder::kTicksPerBreakEven);

std::size_t sleep_state(const Device& device, const Limits& limits, const std::string& name) {
  if (name.empty()) {
    const Ladder ladder = make_ladder(device.states, limits);
    if (ladder.count == 0) throw InputError("{} has no sleep state within the limits", device.name);
    const auto steps = std::span(ladder.steps).first(ladder.count);
    return std::ranges::max_element(steps, {}, &Step::saving)->state;
  }
  const std::vector<std::string_view> names(device.state_names.begin() + 1,
                                            device.state_names.end());
  return 1 + find_name("sleep state", name, names);
}

std::uint32_t clocks_per_tick(const Device& device, double break_even_s, double clock_hz) {
  const double clocks = break_even_s * clock_hz / kTicks;
  if (clocks < POISE_POWER_LEAST_TICK || clocks > POISE_POWER_MOST_VALUE) {
    throw InputError(
        "{}'s break-even of {:.4g} s needs a clock of {:.0f} to {:.0f} Hz, not {:.10g}",
        device.name, break_even_s, std::ceil(POISE_POWER_LEAST_TICK * kTicks / break_even_s),
        std::floor(POISE_POWER_MOST_VALUE * kTicks / break_even_s), clock_hz);
  }
  return static_cast<std::uint32_t>(std::lround(clocks));
}

double energy_unit_j(const HardwareSetup& setup) {
  return (setup.device.states[0].power_w - setup.device.states[1].power_w) * setup.tick_s;
}

}  // namespace

HardwareSetup hardware_setup(const Device& device, const HardwareSettings& settings) {
  const Limits limits = settings.limits.limits_for(device);
  const std::size_t state = sleep_state(device, limits, settings.state);
  HardwareSetup setup{.device = device};
  setup.device.states = {device.states[0], device.states[state]};
  setup.device.state_names = {device.state_names[0], device.state_names[state]};

  const Ladder ladder = make_ladder(setup.device.states, limits);
  if (ladder.count == 0) {
    throw InputError("{}'s state '{}' is not within the limits", device.name, settings.state);
  }
  // Each policy weighs what it does in the simulator.
  const Step& step = ladder.steps[0];
  const bool learns = settings.policy == PolicyKind::kLearn;
  const Nanos break_even = learns ? step.stake : step.break_even;
  setup.tick = clocks_per_tick(device, to_seconds(break_even), settings.clock_hz);
  setup.tick_s = setup.tick / settings.clock_hz;

  if (ladder.has_budget() && ladder.cycles_per_day == 0) {
    throw InputError("a budget of no cycles leaves {} nothing to manage", device.name);
  }
  // Sleeps that each follow this much idleness cannot exceed the budget.
  const double spacing_s = ladder.has_budget() ? to_seconds(ladder.cycle_spacing()) : 0;
  const double min_timeout_s = settings.min_timeout_s.value_or(spacing_s);
  const double ticks = std::ceil(min_timeout_s / setup.tick_s);
  if (ticks > POISE_POWER_MOST_VALUE) {
    throw InputError("the minimum timeout of {:.4g} s{} is over the {:.4g} s that fit for {}",
                     min_timeout_s, settings.min_timeout_s ? "" : ", from the cycle budget,",
                     POISE_POWER_MOST_VALUE * setup.tick_s, device.name);
  }
  setup.min_timeout = static_cast<std::uint32_t>(ticks);
  setup.minimum_decides = learns && setup.min_timeout >= POISE_POWER_LONGEST_TIMEOUT;
  return setup;
}

std::string hardware_text(const HardwareSetup& setup) {
  const auto row = [](const char* name, unsigned offset, std::uint32_t value, double seconds) {
    return std::vector<std::string>{name, fmt::format("0x{:02X}", offset), fmt::to_string(value),
                                    fmt::format("{:.4g} s", seconds)};
  };
  const TextTable table = {{"register", "offset", "value", "time"},
                           row("TICK", POISE_POWER_TICK, setup.tick, setup.tick_s),
                           row("MIN_TIMEOUT", POISE_POWER_MIN_TIMEOUT, setup.min_timeout,
                               setup.min_timeout * setup.tick_s)};
  std::string text =
      fmt::format("{}, sleeping in {}: break-even {:.4g} s, energies in units of {:.4g} J\n\n{}",
                  setup.device.name, setup.device.state_names[1], kTicks * setup.tick_s,
                  energy_unit_j(setup), aligned_text(table));
  if (setup.minimum_decides) {
    text += fmt::format("\nThe minimum acts as a fixed timeout: learn's longest is {:.4g} s.\n",
                        POISE_POWER_LONGEST_TIMEOUT * setup.tick_s);
  }
  return text;
}

std::string hardware_json(const HardwareSetup& setup) {
  return json_text({{"device", setup.device.name},
                    {"state", setup.device.state_names[1]},
                    {"tick_clocks", setup.tick},
                    {"min_timeout_ticks", setup.min_timeout},
                    {"tick_s", setup.tick_s},
                    {"break_even_s", kTicks * setup.tick_s},
                    {"min_timeout_s", setup.min_timeout * setup.tick_s},
                    {"minimum_decides", setup.minimum_decides},
                    {"energy_unit_j", energy_unit_j(setup)}});
}

}  // namespace poise::power
