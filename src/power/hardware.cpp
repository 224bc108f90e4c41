#include "power/hardware.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "poise_power.h"
#include "power/summary.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/names.hpp"
#include "support/text_table.hpp"

namespace poise::power {
namespace {

constexpr double kTicks = POISE_POWER_TICKS_PER_BREAK_EVEN;
static_assert(kTicks == Ladder::kTicksPerBreakEven);

std::size_t sleep_state(const Device& device, const Ladder& ladder, const std::string& name) {
  if (name.empty()) {
    if (ladder.count == 0) throw InputError("{} has no sleep state within the limits", device.name);
    return ladder.steps[ladder.main_step].state;
  }
  const std::vector<std::string_view> names(device.state_names.begin() + 1,
                                            device.state_names.end());
  return 1 + find_name("sleep state", name, names);
}

std::uint32_t clocks_per_tick(const Device& device, Nanos break_even, double clock_hz) {
  const double break_even_s = to_seconds(break_even);
  const double clocks = break_even_s * clock_hz / kTicks;
  if (clocks < POISE_POWER_LEAST_TICK || clocks > POISE_POWER_MOST_VALUE) {
    throw InputError(
        "{}'s break-even of {:.4g} s needs a clock of {:.0f} to {:.0f} Hz, not {:.10g}",
        device.name, break_even_s, std::ceil(POISE_POWER_LEAST_TICK * kTicks / break_even_s),
        std::floor(POISE_POWER_MOST_VALUE * kTicks / break_even_s), clock_hz);
  }
  const double nearest = std::round(to_seconds(BlockSettings::tick_for(break_even)) * clock_hz);
  return static_cast<std::uint32_t>(
      std::clamp<double>(nearest, POISE_POWER_LEAST_TICK, POISE_POWER_MOST_VALUE));
}

SleepBudget budget_for(const HardwareSetup& setup) {
  if (setup.cycles_per_day == 0) {
    throw InputError("a budget of no cycles leaves {} nothing to manage", setup.device.name);
  }
  const SleepBudget budget = SleepBudget::for_cycles(setup.cycles_per_day, to_nanos(setup.tick_s));
  if (!budget.fits()) {
    throw InputError(
        "the {:.4g} s between sleeps, from the cycle budget, is over the {:.4g} s that fit for {}; "
        "give more cycles, or --cycles-per-day inf and a --min-timeout",
        static_cast<double>(budget.price()) * setup.tick_s, POISE_POWER_MOST_VALUE * setup.tick_s,
        setup.device.name);
  }
  return budget;
}

double price_s(const HardwareSetup& setup) {
  return static_cast<double>(setup.budget.price()) * setup.tick_s;
}

/// How many sleeps may come one straight after another.
std::int64_t burst(const SleepBudget& budget) { return (budget.limit() - 1) / budget.price() + 1; }

double energy_unit_j(const HardwareSetup& setup) {
  return (setup.device.states[0].power_w - setup.device.states[1].power_w) * setup.tick_s;
}

}  // namespace

HardwareSetup hardware_setup(const Device& device, const HardwareSettings& settings) {
  const Limits limits = settings.limits.limits_for(device);
  const Ladder whole = make_ladder(device.states, limits);
  const std::size_t state = sleep_state(device, whole, settings.state);
  HardwareSetup setup{.device = device, .policy = settings.policy};
  setup.device.states = {device.states[0], device.states[state]};
  setup.device.state_names = {device.state_names[0], device.state_names[state]};
  // As in the simulator, a state wears if a step above it does.
  setup.device.states[1].wears |= whole.first_wearing < whole.count &&
                                  std::cmp_less(whole.steps[whole.first_wearing].state, state);

  const Ladder ladder = make_ladder(setup.device.states, limits);
  if (ladder.count == 0) {
    throw InputError("{}'s state '{}' is not within the limits", device.name, settings.state);
  }
  // Each policy weighs what it does in the simulator.
  const bool learns = settings.policy == PolicyKind::kLearnSmall;
  const Nanos break_even = learns ? ladder.sole_stake : ladder.steps[0].break_even;
  setup.tick = clocks_per_tick(device, break_even, settings.clock_hz);
  setup.tick_s = setup.tick / settings.clock_hz;

  if (ladder.has_budget()) {
    setup.cycles_per_day = ladder.cycles_per_day;
    setup.budget = budget_for(setup);
  }
  const double ticks = std::ceil(settings.min_timeout_s / setup.tick_s);
  if (ticks > POISE_POWER_MOST_VALUE) {
    throw InputError("the minimum timeout of {:.4g} s is over the {:.4g} s that fit for {}",
                     settings.min_timeout_s, POISE_POWER_MOST_VALUE * setup.tick_s, device.name);
  }
  setup.min_timeout = static_cast<std::uint32_t>(ticks);
  setup.minimum_decides = learns && setup.min_timeout >= POISE_POWER_LONGEST_TIMEOUT;
  return setup;
}

std::string hardware_text(const HardwareSetup& setup, const std::optional<HardwareTrial>& trial) {
  const auto row = [](const char* name, unsigned offset, std::uint32_t value, double seconds) {
    return std::vector<std::string>{name, fmt::format("0x{:02X}", offset), fmt::to_string(value),
                                    fmt::format("{:.4g} s", seconds)};
  };
  const TextTable table = {{"register", "offset", "value", "time"},
                           row("TICK", POISE_POWER_TICK, setup.tick, setup.tick_s),
                           row("MIN_TIMEOUT", POISE_POWER_MIN_TIMEOUT, setup.min_timeout,
                               setup.min_timeout * setup.tick_s),
                           row("BUDGET", POISE_POWER_BUDGET, setup.budget.word(), price_s(setup))};
  std::string text =
      fmt::format("{}, sleeping in {}: break-even {:.4g} s, energies in units of {:.4g} J\n\n{}",
                  setup.device.name, setup.device.state_names[1], kTicks * setup.tick_s,
                  energy_unit_j(setup), aligned_text(table));
  if (setup.cycles_per_day != kNoBudget) {
    text += fmt::format(
        "\nBUDGET allows {} sleeps in any day: up to {} together, then one in {:.4g} s.\n",
        setup.cycles_per_day, burst(setup.budget), price_s(setup));
  }
  if (setup.minimum_decides) {
    text += fmt::format("\nThe minimum acts as a fixed timeout: learn's longest is {:.4g} s.\n",
                        POISE_POWER_LONGEST_TIMEOUT * setup.tick_s);
  }
  if (trial) {
    text += fmt::format("\n{}\n{} is the block with these registers.\n",
                        summary_text({&trial->run, 1}, 1, trial->settings), name_of(setup.policy));
  }
  return text;
}

std::string hardware_json(const HardwareSetup& setup, const std::optional<HardwareTrial>& trial) {
  Json json = {
      {"device", setup.device.name},
      {"state", setup.device.state_names[1]},
      {"tick_clocks", setup.tick},
      {"min_timeout_ticks", setup.min_timeout},
      {"budget", setup.budget.word()},
      {"cycles_per_day", setup.cycles_per_day == kNoBudget ? Json() : Json(setup.cycles_per_day)},
      {"tick_s", setup.tick_s},
      {"break_even_s", kTicks * setup.tick_s},
      {"min_timeout_s", setup.min_timeout * setup.tick_s},
      {"minimum_decides", setup.minimum_decides},
      {"energy_unit_j", energy_unit_j(setup)}};
  if (trial) json["simulation"] = Json::parse(summary_json({&trial->run, 1}, trial->settings));
  return json_text(json);
}

}  // namespace poise::power
