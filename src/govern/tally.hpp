#pragma once

#include <cstdint>

#include "power/device.hpp"

namespace poise::govern {

/// What one way of running a device has come to, by its data sheet. Requests cost the same under
/// every policy, so time spent on them counts at idle power.
struct Tally {
  double energy_j = 0;
  std::uint64_t sleeps = 0;

  void rest(const power::Device& model, int state, double seconds) {
    energy_j += model.states[state].power_w * seconds;
  }
  /// The wake-up is charged at once.
  void enter(const power::Device& model, int from, int to) {
    energy_j += model.states[to].overhead_j() - model.states[from].overhead_j();
    sleeps += from == 0 ? 1 : 0;
  }
};

struct Totals {
  double seconds = 0;
  Tally governed;
  Tally baseline;  ///< Under the fixed timeout.
  Tally always_on;
  std::uint64_t unseen_wakeups = 0;
};

}  // namespace poise::govern
