#pragma once

#include <optional>

#include "power/provider.hpp"

/// How one outcome compares with another. Empty where the other is missing or used no energy.
namespace poise::power {

inline std::optional<double> energy_ratio(const Outcome& outcome, const Outcome* other) {
  if (other == nullptr || other->energy_j <= 0) return std::nullopt;
  return outcome.energy_j / other->energy_j;
}

inline std::optional<double> savings_percent(const Outcome& outcome, const Outcome* baseline) {
  const std::optional<double> ratio = energy_ratio(outcome, baseline);
  return ratio ? std::optional(100 * (1 - *ratio)) : std::nullopt;
}

}  // namespace poise::power
