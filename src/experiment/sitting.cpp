#include "experiment/sitting.hpp"

#include <fmt/core.h>

#include "measure/cost_files.hpp"
#include "measure/summary.hpp"
#include "train/resolve.hpp"

namespace poise {
namespace {

/// Measures what one call adds to a run.
class Sitting {
 public:
  Sitting(const RunRequest& request, const Run& run, measure::Meter& meter,
          const std::atomic<bool>& stop)
      : request_(request),
        trainer_(run.trainer()),
        meter_(meter),
        stop_(stop),
        earlier_(measure::summarised_cost(run.folder())),
        steps_before_(trainer_.agent().steps()),
        episodes_before_(trainer_.agent().episodes()),
        done_(trainer_.finished() && !earlier_.is_null()) {
    if (done_) return;
    if (!earlier_.is_null()) measure::save_cost(run.folder(), earlier_);
    meter.measure_idle(stop);
    meter.start(measure::next_telemetry(run.folder()));
  }

  void add_cost(Json& summary) const {
    summary["cost"] = done_ ? earlier_ : measure::cost_json(cost(summary["solved"] == true));
  }

 private:
  [[nodiscard]] measure::Cost cost(bool solved) const {
    measure::Cost cost =
        stop_ ? meter_.stop() : meter_.stop_or_repeat([this] { return train_again(); });
    cost.work.steps = trainer_.agent().steps() - steps_before_;
    cost.work.episodes = trainer_.agent().episodes() - episodes_before_;
    cost.work.solved =
        solved && steps_before_ == 0 && trainer_.config().train.stop_when_solved ? 1 : 0;
    if (steps_before_ > 0)
      cost.notes.push_back(fmt::format("this is the cost from step {} on", steps_before_));
    return cost;
  }

  /// The same settings give the same steps.
  [[nodiscard]] bool train_again() const {
    Trainer again(trainer_.config(), request_.threads);
    if (request_.from) again.start_from(*request_.from);
    again.run(stop_);
    return !stop_;
  }

  const RunRequest& request_;
  const Trainer& trainer_;
  measure::Meter& meter_;
  const std::atomic<bool>& stop_;
  Json earlier_;
  std::int64_t steps_before_;
  std::int64_t episodes_before_;
  bool done_;  ///< Nothing is left to do, so the earlier cost stands.
};

/// A supplied environment may also take the place of the built-in one that a policy is for.
Assignments transfer_settings(const RunRequest& request, const PolicyFile& policy) {
  if (!request.supplied) return request.given;
  const EnvId env = assigned(policy.settings()).env;
  return (env == EnvId::kExternal ? request.supplied->declared
                                  : Assignments{{"env", name_of(env)}}) +
         request.given;
}

}  // namespace

Run open_run(const RunRequest& request) {
  const auto& [given, supplied, out, resume, from, threads, check] = request;
  if (!resume.empty()) {
    if (!supplied || !Run::exists(resume)) return Run::resume(resume, given, threads);
    Config stored = resolve(Run::settings(resume));
    supplied->attach_to(stored);
    return Run::resume(resume, given, threads, stored.external);
  }
  Config config = from       ? transfer_config(*from, transfer_settings(request, *from))
                  : supplied ? resolve(supplied->settings_with(given))
                             : resolve(given);
  if (supplied) supplied->attach_to(config);
  if (check) check(config);
  return Run::start(config, out, threads, from ? &*from : nullptr);
}

Json train_and_measure(const RunRequest& request, Run& run, measure::Meter& meter,
                       const std::atomic<bool>& stop,
                       const std::function<void(const TrainingNews&)>& on_news,
                       const std::function<void(Json&)>& complete) {
  const Sitting sitting(request, run, meter, stop);
  return run.train(stop, on_news, [&](Json& summary) {
    sitting.add_cost(summary);
    if (complete) complete(summary);
  });
}

}  // namespace poise
