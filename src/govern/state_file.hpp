#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "govern/system.hpp"
#include "govern/tally.hpp"
#include "poise/power/budget.hpp"
#include "poise/power/learn.hpp"

/// The bytes of the governor's two files for each device. docs/governor.md gives their layout.
namespace poise::govern {

/// What the decoders throw, with the cause.
class DamagedState : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An instant that means something after a restart.
struct Instant {
  std::string boot_id;
  Nanos boot = 0;  ///< Clocks::boot
  Nanos now = 0;   ///< The same instant on the clock of the policy and its CycleLog.
};

struct Budget {
  power::CycleLog cycles;
  bool complete = true;  ///< False if cycles may have been used that the file does not list.
};

std::string encode_budget(const Budget& budget, const Instant& instant);
/// `instant.now` must be two days or more. Time between boots is not counted, since the only clock
/// that could tell it may be wrong.
Budget decode_budget(std::string_view bytes, const Instant& instant);

struct Learned {
  Nanos tick = 0;  ///< Of the ladder that the policy learned on.
  Totals totals;
  power::Learn policy;
  std::optional<Basis> basis;  ///< Version 1 has none.
};

Basis basis_of(const power::Device& model, double baseline_s);

std::string encode_learned(const Learned& learned);
Learned decode_learned(std::string_view bytes);

}  // namespace poise::govern
