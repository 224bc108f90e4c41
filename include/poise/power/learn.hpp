#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "poise/power/bins.hpp"
#include "poise/power/budget.hpp"
#include "poise/power/cases.hpp"
#include "poise/power/context.hpp"

namespace poise::power {

/// The learner in full, for a host or firmware.
struct FullShape {
  using Scale = Bins<2, 19>;
  static constexpr int kCases = 256;
  static constexpr int kFeatures = 16;
  static constexpr int kSteps = kMaxSteps;
  static constexpr bool kMerges = true;
  static constexpr std::uint32_t kPrior = 36;
};

/// Sized for a hardware block: one sleep state and no clock. The cases are a ring of 64-bit words,
/// read one a clock. It cannot merge cases, so it ignores periods under 1/64 of break-even, which
/// would flood the ring.
struct SmallShape {
  using Scale = Bins<1, 8, 64>;
  static constexpr int kCases = 208;
  static constexpr int kFeatures = 8;
  static constexpr int kSteps = 1;
  static constexpr bool kMerges = false;
  static constexpr std::uint32_t kPrior = 64;
};

/// Holds a learner close to the break-even timeout, whatever the workload does. The learner banks
/// what it saves over that timeout, and may bet only what it has in the bank. So its cost is at
/// most 1 + 1/64 times the timeout's, plus the opening credit.
class Guard {
 public:
  /// The most that the learner may lose.
  [[nodiscard]] constexpr std::int32_t funds(Ticks break_even) const {
    return balance_ + static_cast<std::int32_t>(kCredit * break_even);
  }

  /// The timeout to use in place of `wanted`.
  constexpr Ticks allow(Ticks wanted, Ticks break_even) {
    const Ticks worst_loss = wanted < break_even ? break_even : wanted - break_even;
    timeout_ = funds(break_even) >= static_cast<std::int32_t>(worst_loss) ? wanted : break_even;
    break_even_ = break_even;
    return timeout_;
  }

  /// The period that allow() was last asked about has ended, after `length` whole ticks.
  constexpr void settle(Ticks length) {
    const auto safe = static_cast<std::int32_t>(timeout_cost(break_even_, length + 1, break_even_));
    const auto paid = static_cast<std::int32_t>(timeout_cost(timeout_, length + 1, break_even_));
    const auto most = static_cast<std::int32_t>(kMostSaved * break_even_);
    balance_ = std::min(balance_ + safe + (safe >> 6) - paid, most);
    break_even_ = timeout_ = 0;
  }

  [[nodiscard]] constexpr bool is_sound() const {
    constexpr std::int32_t kMost = kMostSaved * kMaxTicks;
    return balance_ >= -kMost && balance_ <= kMost && std::max(timeout_, break_even_) <= kMaxTicks;
  }

 private:
  static constexpr Ticks kCredit = 4;  ///< In break-evens, as is the next.
  static constexpr Ticks kMostSaved = 64;

  std::int32_t balance_ = 0;
  Ticks timeout_ = 0;
  Ticks break_even_ = 0;
};

/// Poise's own sleep policy. It remembers past idle periods with their contexts, works out the
/// energy that each timeout would have used on those that began most like the present one, and
/// takes the cheapest. It is in fixed point throughout, so every machine makes the same decisions.
///
/// This class counts in ticks, as hardware would; LearnPolicy puts it on a ladder.
template <class Shape>
class Learner {
 public:
  using Scale = typename Shape::Scale;
  using Weights = typename Scale::Weights;

  [[nodiscard]] constexpr typename Cases<Shape>::Context context(Moment moment) const {
    return history_.context<Shape::kFeatures>(moment);
  }
  [[nodiscard]] constexpr const Guard& guard(int step = 0) const { return guards_[step]; }

  /// The weights of the ways in which the idle period that begins now may end. Part of each bin's
  /// votes is added to its neighbours, since a length that recurs is rarely exact.
  [[nodiscard]] constexpr Weights forecast(Moment moment) const {
    const Weights votes = cases_.votes(context(moment));
    Weights weights = votes;
    for (int bin = 1; bin < Scale::kCount; ++bin) weights[bin] += votes[bin - 1] / 8;
    for (int bin = 1; bin < Scale::kCount; ++bin) weights[bin - 1] += votes[bin] / 2;
    return weights;
  }

  /// The scale must span `break_even`.
  constexpr Ticks timeout(const Weights& forecast, int step = 0,
                          Ticks break_even = Ladder::kTicksPerBreakEven) {
    return guards_[step].allow(Scale::cheapest(forecast, Shape::kPrior, break_even), break_even);
  }

  /// A period shorter than Scale::kLeast needs no forecast or timeout before this.
  constexpr void observe(Moment moment, Ticks length, int steps = 1) {
    const bool counts = length >= Scale::kLeast;
    if (counts) {
      cases_.add(context(moment), Scale::of(length));
      for (int step = 0; step < steps; ++step) guards_[step].settle(length);
    }
    history_.observe(moment, length, counts);
  }

  [[nodiscard]] constexpr bool is_sound() const {
    return history_.is_sound() && cases_.is_sound() &&
           std::all_of(guards_.begin(), guards_.end(),
                       [](const Guard& guard) { return guard.is_sound(); });
  }

 private:
  History history_;
  Cases<Shape> cases_;
  std::array<Guard, Shape::kSteps> guards_{};
};

/// Steps past the shape's are taken at break-even.
template <class Shape>
class LearnPolicy {
 public:
  using Scale = typename Shape::Scale;

  /// Asks Manager for each step's stake, with the worth of a scarce cycle, in place of break-even.
  static constexpr bool kWeighsStakes = true;
  /// Changes whenever saved bytes would mean something else.
  static constexpr int kStateVersion = 1;

  static constexpr Nanos patience(const Ladder& ladder) { return Scale::patience(ladder); }

  constexpr void plan(const Ladder& ladder, Nanos now, Plan& plan) {
    const auto forecast = learner_.forecast(moment(ladder, now));
    Scale::plan(ladder, plan, [&](int step, Ticks break_even) {
      return step < Shape::kSteps ? learner_.timeout(forecast, step, break_even) : break_even;
    });
  }

  constexpr void observe(const Ladder& ladder, Nanos start, Nanos length) {
    learner_.observe(moment(ladder, start), ticks_before(ladder, length),
                     std::min(ladder.count, Shape::kSteps));
    busy_since_ = start + length;
  }

  /// Whether bytes that were loaded into it are within the ranges that its arithmetic relies on.
  [[nodiscard]] constexpr bool is_sound() const {
    return busy_since_ >= 0 && busy_since_ <= 2 * kNever && learner_.is_sound();
  }

 private:
  [[nodiscard]] constexpr Moment moment(const Ladder& ladder, Nanos now) const {
    return {ticks_before(ladder, now - busy_since_), static_cast<std::uint8_t>(now / (kDay / 256))};
  }

  Nanos busy_since_ = 0;
  Learner<Shape> learner_;

 public:
  /// Manager keeps it up to date. It comes last, so that older saved bytes mean what they did.
  CycleDiscount discount;
};

using Learn = LearnPolicy<FullShape>;
using SmallLearn = LearnPolicy<SmallShape>;

}  // namespace poise::power
