#include <memory>
#include <span>
#include <utility>

#include "power/hardware.hpp"

namespace poise::power {
namespace {

/// Unlike the simulator's other runners, it has no Manager: the block alone must keep the budget.
template <class Chooser>
class BlockRunner final : public Runner {
 public:
  BlockRunner(const HardwareSetup& setup, DecisionSink sink)
      : Runner(setup.device),
        model_({to_nanos(setup.tick_s), setup.min_timeout, setup.budget}),
        sink_(std::move(sink)),
        wears_(setup.device.states[1].wears) {}

  void feed(std::span<const BusyPeriod> periods) override {
    for (const BusyPeriod& period : periods) {
      const Nanos start = provider_.free_at();
      if (period.start > start) idle(start, period.start - start);
      provider_.serve(period);
    }
  }

 private:
  void idle(Nanos start, Nanos length) {
    const Nanos timeout = model_.timeout(start);
    if (length > timeout) {
      provider_.enter(1, start + timeout);
      if (wears_) cycles_.add(start + timeout);
      provider_.count_cycles(cycles_);
    }
    model_.observe(start, length);
    if (sink_) sink_({start, length, {&timeout, 1}, provider_.state()});
  }

  BlockModel<Chooser> model_;
  DecisionSink sink_;
  CycleLog cycles_;
  bool wears_;
};

std::unique_ptr<Runner> make_block_runner(const HardwareSetup& setup, const DecisionSink& sink) {
  if (setup.policy == PolicyKind::kLearnSmall) {
    return std::make_unique<BlockRunner<LearnInTicks>>(setup, sink);
  }
  return std::make_unique<BlockRunner<SarsaInTicks>>(setup, sink);
}

}  // namespace

HardwareTrial try_hardware(const HardwareSetup& setup, const SimulationSettings& limits,
                           const TraceSource& trace, const Watcher& watcher) {
  const Run labels{.trace = trace.name, .device = setup.device};
  const auto block = make_block_runner(setup, watcher ? watcher(labels, setup.policy) : nullptr);
  const auto read_for_both = [&](const PeriodSink& others) {
    trace.read([&](std::span<const BusyPeriod> periods) {
      block->feed(periods);
      others(periods);
    });
  };
  HardwareTrial trial{.settings = limits};
  trial.settings.policies = {PolicyKind::kLearn, PolicyKind::kTimeout};
  trial.run = simulate({trace.name, read_for_both}, {&setup.device, 1}, trial.settings).front();
  trial.run.results.insert(trial.run.results.begin(), {setup.policy, block->outcome()});
  return trial;
}

}  // namespace poise::power
