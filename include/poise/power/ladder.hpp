#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

/// A device as its sleep policies see it.
///
/// Going one state deeper saves a fixed power and costs a fixed energy, so each step down the
/// ladder of states is a bet of its own, which pays if the device then stays idle for the step's
/// break-even time. A policy is a class with
///
///     void plan(const Ladder&, Nanos now, Plan&);              // an idle period begins
///     void observe(const Ladder&, Nanos start, Nanos length);  // it has ended
///
/// A policy holds no pointer and keeps no copy of the ladder: its bytes are its whole state.
namespace poise::power {

/// Nanoseconds. Instants count from any start at or after 0, on a clock that never steps back.
using Nanos = std::int64_t;

inline constexpr Nanos kSecond = 1'000'000'000;
inline constexpr Nanos kDay = 86'400 * kSecond;
/// 63 years: later than any instant, and small enough that four of them add up.
inline constexpr Nanos kNever = 2'000'000'000 * kSecond;

inline constexpr int kMaxSteps = 32;
inline constexpr std::uint32_t kNoBudget = UINT32_MAX;

// Set-up uses double, since a float cannot hold a time to the nanosecond. Deciding does not.
constexpr Nanos to_nanos(double seconds) {
  const double halves = std::clamp(seconds * 2 * kSecond, 0.0, 2.0 * kNever);
  return (static_cast<Nanos>(halves) + 1) / 2;
}
constexpr double to_seconds(Nanos time) { return static_cast<double>(time) / kSecond; }

/// One state of a data sheet. The first is idle and has no transitions. A transition leads from or
/// to idle, and its energy is all that is drawn during its time.
struct State {
  double power_w = 0;
  double enter_s = 0;
  double enter_j = 0;
  double wake_s = 0;
  double wake_j = 0;
  bool wears = true;  ///< Whether reaching it uses a cycle of the budget.

  /// The longest that a request can wait: one that arrives just as the entry begins.
  [[nodiscard]] constexpr double round_trip_s() const { return enter_s + wake_s; }
  /// What a visit costs beyond staying in the state for the same time.
  [[nodiscard]] constexpr double overhead_j() const {
    return enter_j + wake_j - power_w * round_trip_s();
  }
};

struct Limits {
  double max_latency_s = to_seconds(kNever);  ///< No request waits longer for a transition.
  double delay_price_w = 0;                   ///< Joules that a second of waking up is worth.
  std::uint32_t cycles_per_day = kNoBudget;   ///< The most in any 24 hours.
};

struct Step {
  Nanos break_even = 0;
  /// What a mistaken sleep costs: break-even, less the idle time that its wake-up displaces.
  Nanos stake = 0;
  int state = 0;   ///< Its place on the data sheet.
  int saving = 0;  ///< The power that it saves over the step above, in 256ths of the largest such.
};

struct Ladder {
  /// Learners count time in ticks, this many to the break-even that matters most.
  static constexpr Nanos kTicksPerBreakEven = 4096;

  int count = 0;
  int first_wearing = 0;  ///< This step and all deeper ones use a cycle; `count` if none does.
  std::uint32_t cycles_per_day = kNoBudget;
  Nanos tick = 1;
  int main_step = 0;     ///< The one that saves the most power.
  Nanos sole_stake = 1;  ///< Its state's, were that the only sleep state, as it is for hardware.
  std::array<Step, kMaxSteps> steps{};

  [[nodiscard]] constexpr bool has_budget() const {
    return cycles_per_day != kNoBudget && first_wearing < count;
  }
  /// The time between cycles that would just use the budget up.
  [[nodiscard]] constexpr Nanos cycle_spacing() const {
    return kDay / std::max<Nanos>(cycles_per_day, 1);
  }
};

/// For each step, the idle time after which to take it. Taking a step takes all above it too.
using Plan = std::array<Nanos, kMaxSteps>;

/// The energy that a step's timeout uses in an idle period beyond sleeping through it for free, as
/// time at the power that the step saves.
template <class Time>
constexpr Time timeout_cost(Time timeout, Time length, Time break_even) {
  return length <= timeout ? length : timeout + break_even;
}

/// The states that are within the limits and the cheapest for some idle time: their lower envelope.
/// `states` holds idle and then at most kMaxSteps sleep states, each of less power than the last.
constexpr Ladder make_ladder(std::span<const State> states, const Limits& limits = {}) {
  const auto overhead = [&](int state) {
    return states[state].overhead_j() + limits.delay_price_w * states[state].wake_s;
  };
  // A sleep that is cut short mostly falls within a burst, so its wake-up takes the place of time
  // that the device would have spent idle.
  const auto overlap = [&](int state) {
    return 0.75 * states[state].wake_s * (states[0].power_w - states[state].power_w);
  };
  Ladder ladder{.cycles_per_day = limits.cycles_per_day};
  std::array<double, kMaxSteps> saving_w{};
  Nanos break_even = 1;
  Nanos stake = 1;
  for (int from = 0;;) {
    int next = from;
    double crossing_s = to_seconds(kNever);
    for (int to = from + 1; to < static_cast<int>(states.size()); ++to) {
      if (states[to].round_trip_s() > limits.max_latency_s * (1 + 1e-12)) continue;
      const double at =
          (overhead(to) - overhead(from)) / (states[from].power_w - states[to].power_w);
      if (at > crossing_s) continue;
      crossing_s = at;
      next = to;
    }
    if (next == from) break;
    break_even =
        std::max({break_even, to_nanos(crossing_s), to_nanos(states[next].round_trip_s())});
    if (ladder.first_wearing == ladder.count && !states[next].wears) ++ladder.first_wearing;
    saving_w[ladder.count] = states[from].power_w - states[next].power_w;
    const double won_back_s = (overlap(next) - overlap(from)) / saving_w[ladder.count];
    stake =
        std::clamp(to_nanos(crossing_s - won_back_s), std::max(stake, break_even / 16), break_even);
    ladder.steps[ladder.count++] = {.break_even = break_even, .stake = stake, .state = next};
    from = next;
  }

  const auto most = std::max_element(saving_w.begin(), saving_w.end()) - saving_w.begin();
  for (int step = 0; step < ladder.count; ++step) {
    ladder.steps[step].saving =
        std::max(1, static_cast<int>(256 * saving_w[step] / saving_w[most]));
  }
  ladder.main_step = static_cast<int>(most);
  if (const int sole = ladder.steps[most].state; sole != 0) {
    const double saved_w = states[0].power_w - states[sole].power_w;
    const double crossing_s = (overhead(sole) - overhead(0)) / saved_w;
    const Nanos even = std::max(to_nanos(crossing_s), to_nanos(states[sole].round_trip_s()));
    ladder.sole_stake =
        std::max({to_nanos(crossing_s - overlap(sole) / saved_w), even / 16, Nanos{1}});
  }
  // The scale must also reach the deepest step, and the long timeouts of a tight budget.
  const Nanos scale = std::max({ladder.steps[most].break_even, break_even / 500,
                                ladder.has_budget() ? ladder.cycle_spacing() / 64 : 1});
  ladder.tick = (scale + Ladder::kTicksPerBreakEven - 1) / Ladder::kTicksPerBreakEven;
  return ladder;
}

}  // namespace poise::power
