#pragma once

#include <algorithm>
#include <cstdint>

#include "poise/power/learn.hpp"
#include "poise/power/sarsa.hpp"

/// What the hardware block in rtl/ decides, period by period. The co-simulation holds it to this.
namespace poise::power {

/// The BUDGET register. Each sleep adds `price` to a debt, and each tick repays one. No sleep
/// begins while the debt is at its limit, so n sleeps span more than (n - 1) * price - limit ticks.
struct SleepBudget {
  /// In ticks. The debt lengthens the minimum timeout by one tick for each of these.
  static constexpr std::int64_t kUnit = 32;
  static constexpr int kPriceBits = 19;

  std::int64_t price_units = 0;
  int limit_log = 0;

  /// Allows at most `cycles` sleeps in any day. A larger limit lets more of them come together, but
  /// fewer come day after day; a quarter of a day at most did best on the reference traces.
  static constexpr SleepBudget for_cycles(std::uint32_t cycles, Nanos tick) {
    // As long as CycleLog may remember a cycle, so that the simulator's count keeps the bound too.
    const std::int64_t day = CycleLog::kSlots * kQuarterHour / (kUnit * tick) + 1;
    const auto with_limit = [&](int log) {
      return SleepBudget{(day + (1 << log) - 1) / std::max(cycles, 1U) + 1, log};
    };
    SleepBudget budget = with_limit(kPriceBits);
    while (budget.limit_log > 0 && (4 << budget.limit_log > day || !budget.fits())) {
      budget = with_limit(budget.limit_log - 1);
    }
    return budget;
  }

  [[nodiscard]] constexpr bool fits() const { return price_units >> kPriceBits == 0; }
  [[nodiscard]] constexpr std::uint32_t word() const {
    return static_cast<std::uint32_t>(limit_log << kPriceBits | price_units);
  }

  [[nodiscard]] constexpr std::int64_t price() const { return price_units * kUnit; }
  [[nodiscard]] constexpr std::int64_t limit() const { return kUnit << limit_log; }
};

class SleepDebt {
 public:
  constexpr void charge(const SleepBudget& budget) { ticks_ += budget.price(); }
  constexpr void repay(std::int64_t ticks) { ticks_ -= std::min(ticks, ticks_); }

  /// The shortest timeout that a decision may now give.
  [[nodiscard]] constexpr Ticks least(Ticks min_timeout) const {
    return static_cast<Ticks>(
        std::min<std::int64_t>(min_timeout + ticks_ / SleepBudget::kUnit, kMaxTicks));
  }
  /// The ticks until a sleep may begin.
  [[nodiscard]] constexpr std::int64_t wait(const SleepBudget& budget) const {
    return std::max<std::int64_t>(ticks_ - budget.limit() + 1, 0);
  }

 private:
  std::int64_t ticks_ = 0;
};

/// The block's registers, with its tick as a time.
struct BlockSettings {
  Nanos tick = 1;
  Ticks min_timeout = 0;
  SleepBudget budget;

  /// A 4,096th of `break_even`. Where it costs at most 0.2%, that is a whole number of
  /// microseconds, which any clock of whole megahertz divides exactly.
  static constexpr Nanos tick_for(Nanos break_even) {
    constexpr Nanos kTicks = Ladder::kTicksPerBreakEven;
    const Nanos grain = break_even / kTicks >= 250'000 ? 1000 : 1;
    return std::max<Nanos>((break_even / grain + kTicks / 2) / kTicks * grain, 1);
  }
};

struct LearnInTicks {
  Learner<SmallShape> learner;

  constexpr Nanos timeout(Ticks busy) { return learner.timeout(learner.forecast({busy})); }
  constexpr void observe(Ticks busy, Ticks length) { learner.observe({busy}, length); }
};

/// It runs on a ladder whose nanosecond is the block's tick.
struct SarsaInTicks {
  static constexpr Ladder kLadder = {
      .count = 1, .steps = {{{.break_even = Ladder::kTicksPerBreakEven, .saving = 1}}}};
  FixedSarsa selector;

  [[nodiscard]] constexpr Nanos timeout(Ticks /*busy*/) const {
    Plan plan{};
    selector.plan(kLadder, 0, plan);
    return plan[0];
  }
  constexpr void observe(Ticks /*busy*/, Ticks length) { selector.observe(kLadder, 0, length + 1); }
};

/// One of the two above, within the block's minimum timeout and budget.
template <class Chooser>
class BlockModel {
 public:
  constexpr explicit BlockModel(const BlockSettings& settings = {}) : settings_(settings) {}

  /// For the idle period that begins now.
  constexpr Nanos timeout(Nanos now) {
    SleepDebt debt = debt_;
    debt.repay(ticks_in(now - busy_since_));
    const Nanos own = chooser_.timeout(saturated(ticks_in(now - busy_since_)));
    timeout_ =
        std::max<Nanos>({own, debt.least(settings_.min_timeout), debt.wait(settings_.budget)});
    return timeout_ > kNever / settings_.tick || own == kNever ? kNever : timeout_ * settings_.tick;
  }

  /// A period that is shorter than any timeout needs no timeout() before this.
  constexpr void observe(Nanos start, Nanos length) {
    const std::int64_t busy = ticks_in(start - busy_since_);
    const std::int64_t idle = ticks_in(length);
    debt_.repay(busy + std::min(idle, timeout_));
    if (idle >= timeout_) {
      debt_.charge(settings_.budget);
      debt_.repay(idle - timeout_);
    }
    chooser_.observe(saturated(busy), saturated(idle));
    busy_since_ = start + length;
    timeout_ = kNever;
  }

 private:
  [[nodiscard]] constexpr std::int64_t ticks_in(Nanos time) const {
    return std::max<Nanos>(time - 1, 0) / settings_.tick;
  }
  static constexpr Ticks saturated(std::int64_t ticks) {
    return static_cast<Ticks>(std::min<std::int64_t>(ticks, kMaxTicks));
  }

  BlockSettings settings_;
  Chooser chooser_;
  SleepDebt debt_;
  Nanos busy_since_ = 0;
  std::int64_t timeout_ = kNever;  ///< In ticks.
};

/// `learn-small`: the block as `poise power registers` sets it up by default, on a whole ladder.
class BlockLearn {
 public:
  constexpr BlockLearn() = default;
  constexpr explicit BlockLearn(const Ladder& ladder) : model_(settings_for(ladder)) {}

  static constexpr Nanos patience(const Ladder& ladder) {
    const Nanos tick = BlockSettings::tick_for(ladder.sole_stake);
    return SmallShape::Scale::kLeast * tick;
  }

  constexpr void plan(const Ladder& ladder, Nanos now, Plan& plan) {
    const Nanos timeout = model_.timeout(now);
    for (int step = 0; step < ladder.count; ++step) {
      plan[step] = step <= ladder.main_step ? timeout : kNever;
    }
  }
  constexpr void observe(const Ladder& /*ladder*/, Nanos start, Nanos length) {
    model_.observe(start, length);
  }

 private:
  static constexpr BlockSettings settings_for(const Ladder& ladder) {
    BlockSettings settings{.tick = BlockSettings::tick_for(ladder.sole_stake)};
    if (ladder.has_budget() && ladder.main_step >= ladder.first_wearing) {
      settings.budget = SleepBudget::for_cycles(ladder.cycles_per_day, settings.tick);
    }
    return settings;
  }

  BlockModel<LearnInTicks> model_;
};

}  // namespace poise::power
