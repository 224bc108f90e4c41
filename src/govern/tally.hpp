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
  }
};

/// What totals were worked out from. Those of another basis cannot be added to them.
struct Basis {
  double baseline_s = 0;
  std::uint32_t model = 0;  ///< A checksum of its figures.

  bool operator==(const Basis&) const = default;
};

struct Totals {
  double seconds = 0;
  Tally governed;
  Tally baseline;  ///< Under the fixed timeout.
  Tally always_on;
  std::uint64_t unseen_wakeups = 0;
};

}  // namespace poise::govern
