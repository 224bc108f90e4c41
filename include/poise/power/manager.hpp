#pragma once

#include <algorithm>
#include <type_traits>

#include "poise/power/budget.hpp"
#include "poise/power/ladder.hpp"

namespace poise::power {

/// A policy within a device's limits: what the simulator, firmware and a governor all drive.
///
///     const Plan& plan = manager.plan(now);  // the queue has emptied
///     manager.took_step(step, now);          // plan[step] has passed and the device was told
///     manager.observe(start, length);        // a request has arrived
///
/// To carry on after a restart, keep the bytes of `policy` and `cycles`, and go on with a clock
/// that has counted the time between. `cycles` suits any ladder, `policy` one with the same tick.
template <class Policy>
class Manager {
  static_assert(std::is_trivially_copyable_v<Policy>);
  static constexpr bool kWeighsStakes = requires { Policy::kWeighsStakes; };

 public:
  Policy policy;
  CycleLog cycles;

  constexpr explicit Manager(const Ladder& ladder, const Policy& initial = {})
      : policy(initial), ladder_(ladder), priced_(ladder) {
    if constexpr (kWeighsStakes) {
      for (Step& step : priced_.steps) step.break_even = step.stake;
    }
  }

  /// The timeouts for the idle period that begins now. They never decrease from step to step.
  constexpr const Plan& plan(Nanos now) {
    cycle_counted_ = false;
    if (ladder_.has_budget()) {
      if constexpr (kWeighsStakes)
        policy.discount.update(now, cycles.used(), ladder_.cycles_per_day);
      cycles.advance(now);
      if constexpr (kWeighsStakes) price_cycles();
    }
    policy.plan(priced_, now, plan_);
    if (ladder_.has_budget()) {
      const Nanos wait = cycles.free_at(ladder_.cycles_per_day) - now;
      for (int step = ladder_.first_wearing; step < ladder_.count; ++step) {
        plan_[step] = std::max(plan_[step], wait);
      }
    }
    for (int step = ladder_.count - 1; step > 0; --step) {
      plan_[step - 1] = std::min(plan_[step - 1], plan_[step]);
    }
    return plan_;
  }

  /// An idle period uses at most one cycle, however many steps it takes.
  constexpr void took_step(int step, Nanos now) {
    if (step < ladder_.first_wearing || cycle_counted_) return;
    cycle_counted_ = true;
    cycles.add(now);
  }

  constexpr void observe(Nanos start, Nanos length) { policy.observe(priced_, start, length); }

  /// No plan has a shorter timeout, so plan() may be put off until the device has been idle for
  /// longer than this, and left out if it never is. Most of a busy device's gaps are as short.
  [[nodiscard]] constexpr Nanos patience() const {
    if (ladder_.count == 0) return kNever;
    if constexpr (requires { policy.patience(ladder_); }) return policy.patience(ladder_);
    return 0;
  }

  [[nodiscard]] constexpr const Ladder& ladder() const { return ladder_; }

 private:
  constexpr void price_cycles() requires kWeighsStakes {
    const int first = ladder_.first_wearing;
    const Nanos priced =
        ladder_.steps[first].stake + policy.discount.of(cycle_price(ladder_, cycles.used()));
    for (int step = first; step < ladder_.count; ++step) {
      priced_.steps[step].break_even = std::max(ladder_.steps[step].stake, priced);
    }
  }

  Ladder ladder_;
  Ladder priced_;
  Plan plan_{};
  bool cycle_counted_ = false;
};

}  // namespace poise::power
