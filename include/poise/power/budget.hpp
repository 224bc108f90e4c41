#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "poise/power/ladder.hpp"

namespace poise::power {

inline constexpr Nanos kQuarterHour = kDay / 96;

/// The sleep cycles of the last day, by quarter of an hour. A cycle is forgotten between 24 and
/// 24.25 hours after it began, so a limit on used() holds in every window of 24 hours. A clock that
/// steps back forgets nothing.
class CycleLog {
 public:
  /// A cycle is remembered for this many quarters, counting the one in which it began.
  static constexpr int kSlots = 97;

  /// Forgets what is over a day old.
  constexpr void advance(Nanos now) {
    const Nanos slot = now / kQuarterHour;
    newest_ = std::max(newest_, slot - kSlots);
    while (newest_ < slot) {
      std::uint32_t& expired = counts_[++newest_ % kSlots];
      used_ -= expired;
      expired = 0;
    }
  }

  constexpr void add(Nanos now, std::uint32_t cycles = 1) {
    advance(now);
    counts_[newest_ % kSlots] += cycles;
    used_ += cycles;
  }

  [[nodiscard]] constexpr std::uint32_t used() const { return used_; }

  /// The first instant at which fewer than `limit` are in use; 0 if that is so already.
  [[nodiscard]] constexpr Nanos free_at(std::uint32_t limit) const {
    if (used_ < limit) return 0;
    std::uint32_t left = used_;
    for (Nanos slot = newest_ + 1; slot <= newest_ + kSlots; ++slot) {
      left -= counts_[slot % kSlots];
      if (left < limit) return slot * kQuarterHour;
    }
    return kNever;
  }

 private:
  Nanos newest_ = 0;
  std::uint32_t used_ = 0;
  std::array<std::uint32_t, kSlots> counts_{};
};

/// What the next cycle is worth when `used` of the day's budget are gone, as time added to a
/// break-even. It grows in step with the budget's use, which keeps the last cycles for long sleeps.
/// The last of 27 is worth a third of their spacing; of fewer, a larger part, as only the longest
/// periods then compete.
constexpr Nanos cycle_price(const Ladder& ladder, std::uint32_t used) {
  const std::uint32_t budget = std::max<std::uint32_t>(ladder.cycles_per_day, 1);
  const Nanos spent = std::min(used, budget - 1) + 1;
  return ladder.cycle_spacing() * spent / budget * 8 / (9 + 3 * Nanos{std::bit_width(budget)});
}

/// A price that leaves cycles unused day after day buys nothing. This lowers it while under 70% of
/// the budget is in use, by up to two halvings a day and to an eighth at the least. It is restored
/// when the budget runs out.
class CycleDiscount {
 public:
  /// `used` is what was in use at the end of the last idle period.
  constexpr void update(Nanos now, std::uint32_t used, std::uint32_t budget) {
    const auto quarter = static_cast<std::uint16_t>(now / kQuarterHour % kQuarters + 1);
    // A long absence says little about the days of work.
    const Nanos passed =
        quarter_ == 0 ? 0 : std::min((quarter + kQuarters - quarter_) % kQuarters, 96);
    quarter_ = quarter;
    const Nanos spare = Nanos{7} * budget - Nanos{10} * used;
    const Nanos level =
        used < budget ? level_ + 3 * kHalving * passed * spare / (Nanos{10} * 96 * budget) : 0;
    level_ = static_cast<std::uint16_t>(std::clamp<Nanos>(level, 0, 4 * kHalving));
  }

  [[nodiscard]] constexpr Nanos of(Nanos price) const {
    // One quiet day, such as the first, changes nothing.
    const Nanos level = std::max<Nanos>(level_ - kHalving, 0);
    const Nanos halved = price >> (level / kHalving);
    return halved - halved / (2 * kHalving) * (level % kHalving);
  }

 private:
  static constexpr Nanos kHalving = 4096;
  static constexpr int kQuarters = 0xffff;

  /// First, since the governor saves it alone.
  std::uint16_t level_ = 0;
  /// The quarter of an hour of the last update, counted in a circle from 1.
  std::uint16_t quarter_ = 0;
};

}  // namespace poise::power
