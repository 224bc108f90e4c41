#include "power/provider.hpp"

namespace poise::power {

Provider::Provider(const Device& device) : device_(device) {
  for (const State& state : device.states) {
    times_.push_back({to_nanos(state.enter_s), to_nanos(state.wake_s)});
  }
}

Outcome Provider::outcome() const {
  const TimeHistogram::Bin delays = delays_.sum();
  Outcome outcome{.energy_j = transition_j_ + device_.active_w * to_seconds(active_),
                  .transition_j = transition_j_,
                  .active_s = to_seconds(active_),
                  .entering_s = to_seconds(entering_),
                  .waking_s = to_seconds(waking_),
                  .span_s = to_seconds(free_at_),
                  .requests = requests_,
                  .wakeups = wakeups_,
                  .most_cycles_in_a_day = most_cycles_,
                  .stalled_s = to_seconds(stalled_),
                  .mean_delay_s = delays.total / kSecond /
                                  static_cast<double>(std::max<std::uint64_t>(requests_, 1)),
                  .p99_delay_s = to_seconds(delays_.longest_without(requests_ / 100)),
                  .max_delay_s = to_seconds(delays.longest)};
  for (std::size_t state = 0; state < times_.size(); ++state) {
    outcome.state_s.push_back(to_seconds(times_[state].spent));
    outcome.energy_j += device_.states[state].power_w * outcome.state_s.back();
  }
  return outcome;
}

}  // namespace poise::power
