#include "power/simulate.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "power/hindsight.hpp"
#include "support/parallel.hpp"

namespace poise::power {
namespace {

using Runners = std::vector<std::unique_ptr<Runner>>;

std::optional<Nanos> stated_timeout(const SimulationSettings& settings) {
  return settings.timeout_s ? std::optional(to_nanos(*settings.timeout_s)) : std::nullopt;
}

std::vector<PolicyKind> policies_to_run(const SimulationSettings& settings) {
  std::vector<PolicyKind> kinds;
  const auto add = [&](PolicyKind kind) {
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  };
  std::ranges::for_each(settings.policies, add);
  add(settings.baseline);
  add(PolicyKind::kOracle);
  return kinds;
}

void feed_all(const std::vector<Runners>& by_device, std::span<const BusyPeriod> periods,
              int threads) {
  constexpr std::size_t kWorthThreads = 2000;
  std::vector<Runner*> all;
  for (const Runners& runners : by_device) {
    for (const auto& runner : runners) all.push_back(runner.get());
  }
  // The slowest policy, learn, is among the last, and should start first. Sinks keep their order.
  if (threads > 1) std::ranges::reverse(all);
  share_out(std::ssize(all), periods.size() < kWorthThreads ? 1 : threads, [&](WorkQueue& queue) {
    while (const auto at = queue.next()) all[*at]->feed(periods);
  });
}

/// What the first pass notes about the trace itself. A short trace is kept, which spares reading it
/// again and lets it come from a pipe.
class FirstPass {
 public:
  explicit FirstPass(bool keep) : keeping_(keep) {}

  void add(std::span<const BusyPeriod> periods) {
    for (const BusyPeriod& period : periods) {
      if (period.start > end_) idle_.add(period.start - end_);
      end_ = period.end;
    }
    keeping_ = keeping_ && kept_.size() + periods.size() <= kMostKept;
    if (keeping_) kept_.insert(kept_.end(), periods.begin(), periods.end());
  }

  [[nodiscard]] const TimeHistogram& idle() const { return idle_; }

  /// False if the trace is gone.
  [[nodiscard]] bool replay(const TraceSource& trace, const PeriodSink& sink) const {
    if (keeping_) {
      sink(kept_);
    } else if (trace.repeatable) {
      trace.read(sink);
    }
    return keeping_ || trace.repeatable;
  }

 private:
  static constexpr std::size_t kMostKept = 1 << 18;

  TimeHistogram idle_;
  Nanos end_ = 0;
  std::vector<BusyPeriod> kept_;
  bool keeping_;
};

/// Inserts each run's best-timeout as result `place`, if the trace can be had again.
void add_best_timeouts(std::vector<Run>& runs, std::ptrdiff_t place, const TraceSource& trace,
                       const FirstPass& first_pass, const SimulationSettings& settings) {
  std::vector<std::vector<Plan>> plans;
  std::vector<Runners> runners;
  for (const Run& run : runs) {
    plans.push_back(timeouts_worth_trying(run.ladder, run.idle, stated_timeout(settings)));
    runners.emplace_back();
    for (const Plan& plan : plans.back()) {
      runners.back().push_back(
          make_fixed_runner(run.device, run.ladder, plan, to_nanos(settings.poll_s)));
    }
  }
  if (!first_pass.replay(trace,
                         [&](auto periods) { feed_all(runners, periods, settings.threads); }))
    return;

  const auto cost = [&](const std::unique_ptr<Runner>& runner) {
    const Outcome outcome = runner->outcome();
    return outcome.energy_j + settings.delay_price_w * outcome.waking_s;
  };
  for (std::size_t at = 0; at < runs.size(); ++at) {
    const auto best = std::ranges::min_element(runners[at], {}, cost);
    const Plan& plan = plans[at][best - runners[at].begin()];
    runs[at].results.insert(runs[at].results.begin() + place,
                            {PolicyKind::kBestTimeout,
                             (*best)->outcome(),
                             {plan.begin(), plan.begin() + runs[at].ladder.count}});
  }
}

}  // namespace

Limits SimulationSettings::limits_for(const Device& device) const {
  return {.max_latency_s = max_latency_s.value_or(Limits{}.max_latency_s),
          .delay_price_w = delay_price_w,
          .cycles_per_day = cycles_per_day ? whole_cycles(*cycles_per_day) : device.cycles_per_day};
}

const Outcome* Run::find(PolicyKind kind) const {
  const auto found = std::ranges::find(results, kind, &PolicyResult::kind);
  return found == results.end() ? nullptr : &found->outcome;
}

TraceSource trace_file(const std::string& path, const TraceOptions& options) {
  std::error_code unreadable;  // Reading it will say why.
  return {.name = path,
          .read = [=](const PeriodSink& sink) { read_trace(path, options, sink); },
          .repeatable = path != "-" && std::filesystem::is_regular_file(path, unreadable)};
}

std::vector<Run> simulate(const TraceSource& trace, std::span<const Device> devices,
                          const SimulationSettings& settings, const Watcher& watcher) {
  std::vector<PolicyKind> kinds = policies_to_run(settings);
  const std::ptrdiff_t hindsight =
      std::ranges::find(kinds, PolicyKind::kBestTimeout) - kinds.begin();
  const bool looks_back = std::erase(kinds, PolicyKind::kBestTimeout) > 0;

  std::vector<Run> runs;
  for (const Device& device : devices) {
    const Limits limits = settings.limits_for(device);
    runs.push_back({trace.name, device, limits, make_ladder(device.states, limits)});
  }
  std::vector<Runners> runners;
  bool watched = false;
  for (const Run& run : runs) {
    runners.emplace_back();
    for (const PolicyKind kind : kinds) {
      const DecisionSink sink = watcher && is_causal(kind) ? watcher(run, kind) : DecisionSink{};
      watched = watched || sink;
      runners.back().push_back(is_causal(kind) ? make_runner(kind, run.device, run.ladder,
                                                             stated_timeout(settings), sink,
                                                             to_nanos(settings.poll_s))
                                               : make_oracle(run.device));
    }
  }

  FirstPass first_pass(looks_back);
  trace.read([&](std::span<const BusyPeriod> periods) {
    first_pass.add(periods);
    feed_all(runners, periods, watched ? 1 : settings.threads);
  });
  for (std::size_t at = 0; at < runs.size(); ++at) {
    runs[at].idle = first_pass.idle();
    for (std::size_t policy = 0; policy < kinds.size(); ++policy) {
      runs[at].results.push_back({kinds[policy], runners[at][policy]->outcome()});
    }
  }
  if (looks_back) add_best_timeouts(runs, hindsight, trace, first_pass, settings);
  return runs;
}

}  // namespace poise::power
