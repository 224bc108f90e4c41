#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "poise/power/ladder.hpp"

namespace poise::power {

/// The sleep cycles of the last day, by quarter of an hour. A cycle is forgotten between 24 and
/// 24.25 hours after it began, so a limit on used() holds in every window of 24 hours. A clock that
/// steps back forgets nothing.
class CycleLog {
 public:
  /// Forgets what is over a day old.
  constexpr void advance(Nanos now) {
    const Nanos slot = now / kSlot;
    newest_ = std::max(newest_, slot - kSlots);
    while (newest_ < slot) {
      std::uint32_t& expired = counts_[++newest_ % kSlots];
      used_ -= expired;
      expired = 0;
    }
  }

  constexpr void add(Nanos now) {
    advance(now);
    ++counts_[newest_ % kSlots];
    ++used_;
  }

  [[nodiscard]] constexpr std::uint32_t used() const { return used_; }

  /// The first instant at which fewer than `limit` are in use; 0 if that is so already.
  [[nodiscard]] constexpr Nanos free_at(std::uint32_t limit) const {
    if (used_ < limit) return 0;
    std::uint32_t left = used_;
    for (Nanos slot = newest_ + 1; slot <= newest_ + kSlots; ++slot) {
      left -= counts_[slot % kSlots];
      if (left < limit) return slot * kSlot;
    }
    return kNever;
  }

 private:
  static constexpr Nanos kSlot = kDay / 96;
  static constexpr int kSlots = 97;

  Nanos newest_ = 0;
  std::uint32_t used_ = 0;
  std::array<std::uint32_t, kSlots> counts_{};
};

/// What a cycle is worth when `used` of the day's budget are gone, as time added to a break-even.
/// It rises ever more steeply, to 5/8 of the spacing, which keeps the last cycles for long sleeps.
constexpr Nanos cycle_price(const Ladder& ladder, std::uint32_t used) {
  const Nanos budget = std::max<Nanos>(ladder.cycles_per_day, 1);
  const Nanos spent = std::min<Nanos>(used, budget);
  return ladder.cycle_spacing() * spent / (10 * budget - 8 * spent) * 5 / 4;
}

}  // namespace poise::power
