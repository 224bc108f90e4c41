#include "power/runner.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "poise/power/manager.hpp"
#include "power/policies.hpp"

namespace poise::power {
namespace {

std::string_view name_of(Candidate candidate) {
  constexpr std::array kKinds = {PolicyKind::kTimeout, PolicyKind::kGreedy, PolicyKind::kPredictive,
                                 PolicyKind::kAlwaysOn};
  return name_of(kKinds[static_cast<int>(candidate)]);
}

template <class Policy>
class PolicyRunner final : public Runner {
 public:
  PolicyRunner(const Device& device, const Ladder& ladder, const Policy& policy, DecisionSink sink,
               Nanos poll)
      : Runner(device), manager_(ladder, policy), sink_(std::move(sink)), poll_(poll) {}

  void feed(std::span<const BusyPeriod> periods) override {
    const Nanos patience = manager_.patience();
    for (const BusyPeriod& period : periods) {
      const auto [start, length] = idle_before(period);
      if (length > 0 && sink_) {
        idle_and_tell(start, length);
      } else if (length > 0) {
        if (length > patience) follow(manager_.plan(start), start, length);
        manager_.observe(start, length);
      }
      provider_.serve(period);
    }
  }

 private:
  [[nodiscard]] Nanos next_poll(Nanos time) const { return (time + poll_ - 1) / poll_ * poll_; }

  /// Its start and length. With polling, it runs from the last poll that saw a request until just
  /// after the last that saw none.
  [[nodiscard]] std::pair<Nanos, Nanos> idle_before(const BusyPeriod& period) const {
    if (poll_ == 0) return {provider_.free_at(), period.start - provider_.free_at()};
    const Nanos start = next_poll(provider_.free_at());
    const Nanos quiet = next_poll(period.start) - poll_ - start;
    return {start, quiet > 0 ? quiet + 1 : 0};
  }

  void follow(const Plan& plan, Nanos start, Nanos length) {
    const Ladder& ladder = manager_.ladder();
    for (int step = 0; step < ladder.count; ++step) {
      Nanos idle_for = std::max(plan[step], provider_.now() - start);
      if (poll_ != 0) idle_for = next_poll(std::max(idle_for, poll_));
      if (length <= idle_for) return;
      // Steps that have fallen due together are one transition.
      while (step + 1 < ladder.count && plan[step + 1] <= idle_for) ++step;
      provider_.enter(ladder.steps[step].state, start + idle_for);
      manager_.took_step(step, start + idle_for);
      provider_.count_cycles(manager_.cycles);
    }
  }

  void idle_and_tell(Nanos start, Nanos length) {
    constexpr bool kSelects = requires { manager_.policy.winner(); };
    const Plan& plan = manager_.plan(start);
    follow(plan, start, length);
    Decision decision{start, length, std::span(plan).first(manager_.ladder().count),
                      provider_.state()};
    if constexpr (kSelects) decision.winner = name_of(manager_.policy.winner());
    manager_.observe(start, length);
    if constexpr (kSelects) decision.reward = manager_.policy.reward();
    sink_(decision);
  }

  Manager<Policy> manager_;
  DecisionSink sink_;
  Nanos poll_;
};

struct Steered {
  const Plan* timeouts = nullptr;

  void plan(const Ladder& /*ladder*/, Nanos /*now*/, Plan& plan) const { plan = *timeouts; }
  void observe(const Ladder& /*ladder*/, Nanos /*start*/, Nanos /*length*/) {}
};

class OracleRunner final : public Runner {
 public:
  explicit OracleRunner(const Device& device) : Runner(device), states_(device.states) {
    // Anything shorter is best spent idle, which spares most periods the search.
    const Ladder ladder = make_ladder(states_);
    for (std::size_t state = 1; state < states_.size(); ++state) {
      const double saving_w = states_[0].power_w - states_[state].power_w;
      shortest_sleep_ = std::min(shortest_sleep_, to_nanos(states_[state].overhead_j() / saving_w));
    }
    first_wearing_ = ladder.first_wearing < ladder.count ? ladder.steps[ladder.first_wearing].state
                                                         : kMaxSteps + 1;
  }

  void feed(std::span<const BusyPeriod> periods) override {
    for (const BusyPeriod& period : periods) {
      const Nanos start = provider_.free_at();
      const Nanos length = period.start - start;
      if (const int state = length > shortest_sleep_ ? cheapest_state(length) : 0; state != 0) {
        provider_.enter(state, start);
        provider_.wake_for(period.start);
        if (state >= first_wearing_) cycles_.add(start);
        provider_.count_cycles(cycles_);
      }
      provider_.serve(period);
    }
  }

 private:
  [[nodiscard]] int cheapest_state(Nanos length) const {
    const double seconds = to_seconds(length);
    const auto energy = [&](int at) {
      return states_[at].overhead_j() + states_[at].power_w * seconds;
    };
    int best = 0;
    for (int state = 1; std::cmp_less(state, states_.size()); ++state) {
      if (provider_.round_trip(state) <= length && energy(state) < energy(best)) best = state;
    }
    return best;
  }

  std::span<const State> states_;
  Nanos shortest_sleep_ = kNever;
  int first_wearing_;
  CycleLog cycles_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(PolicyKind kind, const Device& device, const Ladder& ladder,
                                    std::optional<Nanos> timeout, DecisionSink sink, Nanos poll) {
  const auto run = [&]<class Policy>(const Policy& policy) -> std::unique_ptr<Runner> {
    return std::make_unique<PolicyRunner<Policy>>(device, ladder, policy, std::move(sink), poll);
  };
  return with_policy(kind, ladder, timeout, run);
}

std::unique_ptr<Runner> make_fixed_runner(const Device& device, const Ladder& ladder,
                                          const Plan& timeouts, Nanos poll) {
  return std::make_unique<PolicyRunner<FixedTimeouts>>(device, ladder, FixedTimeouts{timeouts},
                                                       DecisionSink{}, poll);
}

std::unique_ptr<Runner> make_steered_runner(const Device& device, const Ladder& ladder,
                                            const Plan& timeouts) {
  return std::make_unique<PolicyRunner<Steered>>(device, ladder, Steered{&timeouts}, DecisionSink{},
                                                 0);
}

std::unique_ptr<Runner> make_oracle(const Device& device) {
  return std::make_unique<OracleRunner>(device);
}

}  // namespace poise::power
