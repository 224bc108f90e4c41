#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "poise/power/budget.hpp"
#include "poise/power/ladder.hpp"
#include "power/device.hpp"
#include "power/time_histogram.hpp"
#include "power/trace.hpp"

namespace poise::power {

/// What a policy came to on a trace.
struct Outcome {
  double energy_j = 0;
  double transition_j = 0;
  double active_s = 0;
  double entering_s = 0;
  double waking_s = 0;
  std::vector<double> state_s;  ///< By the device's states, idle first.
  double span_s = 0;            ///< To the last completion: the sum of the times above.
  std::uint64_t requests = 0;
  std::uint64_t wakeups = 0;
  std::uint32_t most_cycles_in_a_day = 0;
  double stalled_s = 0;  ///< While a request waited for a transition.
  double mean_delay_s = 0;
  double p99_delay_s = 0;
  double max_delay_s = 0;
};

/// The device and its queue. A transition runs to its end once begun. Busy periods are served in
/// turn, each taking as long as it did in the trace, so all of a period's requests are late by as
/// much as its start.
class Provider {
 public:
  explicit Provider(const Device& device);

  /// When the queue runs empty.
  [[nodiscard]] Nanos free_at() const { return free_at_; }
  /// How far the present idle period has been accounted for.
  [[nodiscard]] Nanos now() const { return now_; }
  [[nodiscard]] int state() const { return state_; }

  /// How long sleeping in `state` takes at the least.
  [[nodiscard]] Nanos round_trip(int state) const {
    return times_[state].enter + times_[state].wake;
  }

  /// Stays as it is until `time`, then goes deeper. From a sleep state that takes the difference
  /// between the two states' entries.
  void enter(int state, Nanos time) {
    rest_until(time);
    const Nanos entry = std::max<Nanos>(times_[state].enter - times_[state_].enter, 0);
    transition_j_ += std::max(device_.states[state].enter_j - device_.states[state_].enter_j, 0.0);
    entering_ += entry;
    now_ += entry;
    state_ = state;
  }

  /// Starts waking so as to be ready at `time`, which takes knowing the future.
  void wake_for(Nanos time) { wake(time - times_[state_].wake); }

  void serve(const BusyPeriod& period) {
    if (state_ != 0) {
      wake(period.start);
      stalled_ += now_ - period.start;
    }
    rest_until(period.start);
    if (now_ > period.start) delays_.add(now_ - period.start, period.requests);
    requests_ += period.requests;
    active_ += period.end - period.start;
    free_at_ = now_ += period.end - period.start;
  }

  /// Notes wear, for Outcome::most_cycles_in_a_day.
  void count_cycles(const CycleLog& cycles) {
    most_cycles_ = std::max(most_cycles_, cycles.used());
  }

  [[nodiscard]] Outcome outcome() const;

 private:
  struct Times {
    Nanos enter;
    Nanos wake;
    Nanos spent = 0;
  };

  void rest_until(Nanos time) {
    const Nanos rest = std::max<Nanos>(time - now_, 0);
    times_[state_].spent += rest;
    now_ += rest;
  }

  void wake(Nanos time) {
    rest_until(time);
    transition_j_ += device_.states[state_].wake_j;
    waking_ += times_[state_].wake;
    now_ += times_[state_].wake;
    state_ = 0;
    ++wakeups_;
  }

  const Device& device_;
  std::vector<Times> times_;
  TimeHistogram delays_;
  int state_ = 0;
  Nanos now_ = 0;
  Nanos free_at_ = 0;
  Nanos active_ = 0;
  Nanos entering_ = 0;
  Nanos waking_ = 0;
  Nanos stalled_ = 0;
  double transition_j_ = 0;
  std::uint64_t requests_ = 0;
  std::uint64_t wakeups_ = 0;
  std::uint32_t most_cycles_ = 0;
};

}  // namespace poise::power
