#include <fmt/core.h>

#include <memory>
#include <optional>

#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/interrupt.hpp"
#include "cli/meter_options.hpp"
#include "cli/progress_bar.hpp"
#include "measure/cost_files.hpp"
#include "measure/summary.hpp"
#include "train/resolve.hpp"
#include "train/run.hpp"

namespace poise::cli {
namespace {

struct TrainFlags {
  ConfigFlags config;
  std::string out;
  std::string resume;
  std::string from;
  measure::MeterOptions meter;
};

Run open_run(const TrainFlags& flags) {
  const Assignments given = flags.config.assignments();
  if (!flags.resume.empty()) return Run::resume(flags.resume, given, flags.config.threads);
  require_env(given);
  if (flags.from.empty()) return Run::start(resolve(given), flags.out, flags.config.threads);
  const PolicyFile policy(flags.from);
  return Run::start(transfer_config(policy, given), flags.out, flags.config.threads, &policy);
}

std::string outcome_text(const Json& summary) {
  const std::string status = summary["status"];
  const std::string env = summary["env"];
  if (status == "solved") return "Solved " + env;
  if (status == "unsolved") return "Did not solve " + env;
  if (status == "diverged") return "Diverged (try a lower learning rate) and did not solve " + env;
  if (status == "trained") return "Trained, with no target, on " + env;
  if (status == "unfinished") return "Interrupted on " + env;
  return "Trained, with no validation, on " + env;
}

void print_run(const Json& summary, const Run& run) {
  const auto count = [&](const char* key) { return summary[key].get<std::int64_t>(); };
  fmt::print(
      "{} with {} in {} steps, {} episodes and {:.3f} s ({} updates, {} validation steps).\n",
      outcome_text(summary), summary["algo"].get<std::string>(), count("steps"), count("episodes"),
      summary["seconds"].get<double>(), count("updates"), count("validation_steps"));
  if (const Json& best = summary["best_validation"]; !best.is_null()) {
    fmt::print(
        "The best policy, from step {}, succeeded in {} of {} validation episodes (mean "
        "return {:.1f}).\n",
        best["step"].get<std::int64_t>(), best["successes"].get<std::int64_t>(),
        best["episodes"].get<std::int64_t>(), best["mean_return"].get<double>());
  }
  fmt::print("{}", measure::cost_text(summary["cost"]));
  fmt::print("Saved in {}{}\n", run.folder().string(),
             run.trainer().finished() ? "" : "; go on with --resume");
}

/// Measures what one call adds to a run.
class Sitting {
 public:
  Sitting(const TrainFlags& flags, const Run& run, measure::Meter& meter,
          const std::atomic<bool>& stop)
      : flags_(flags),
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
    Trainer again(trainer_.config(), flags_.config.threads);
    if (!flags_.from.empty()) again.start_from(PolicyFile(flags_.from));
    again.run(stop_);
    return !stop_;
  }

  const TrainFlags& flags_;
  const Trainer& trainer_;
  measure::Meter& meter_;
  const std::atomic<bool>& stop_;
  Json earlier_;
  std::int64_t steps_before_;
  std::int64_t episodes_before_;
  bool done_;  ///< Nothing is left to do, so the earlier cost stands.
};

void train(const TrainFlags& flags) {
  const std::atomic<bool>& stop = catch_interrupts();
  measure::Meter meter(flags.meter);
  Run run = open_run(flags);
  const Sitting sitting(flags, run, meter, stop);
  ProgressBar bar;
  std::optional<double> latest_return;
  const auto show_news = [&](const TrainingNews& news) {
    if (!news.episodes.empty()) latest_return = news.episodes.back().total_reward;
    bar.show(run.trainer().progress(), [&] {
      const Agent& agent = run.trainer().agent();
      return fmt::format("step {}, episode {}{}", agent.steps(), agent.episodes(),
                         latest_return ? fmt::format(", return {:.1f}", *latest_return) : "");
    });
  };
  Json summary = run.train(stop, show_news, [&](Json& facts) { sitting.add_cost(facts); });
  bar.erase();
  if (flags.config.json) {
    summary["run"] = run.folder().string();
    fmt::print("{}", json_text(summary));
  } else {
    print_run(summary, run);
  }
  if (!run.trainer().finished()) exit_if_interrupted();
}

}  // namespace

void add_train_command(CLI::App& app) {
  const auto flags = std::make_shared<TrainFlags>();
  CLI::App& command = *app.add_subcommand("train", "Learn a policy, and save it in a run folder");
  flags->config.add_for_training_to(command);
  CLI::Option* out =
      command.add_option("--out", flags->out, "The run folder; by default a new one under runs/")
          ->type_name("RUN");
  CLI::Option* from =
      command.add_option("--from", flags->from, "Start from this policy and its settings")
          ->type_name("POLICY");
  add_meter_options(command, flags->meter);
  command.add_option("--resume", flags->resume, "Go on with a run from its checkpoint")
      ->type_name("RUN")
      ->excludes(out)
      ->excludes(from)
      ->excludes("--repeat", "--repeat-for");
  command.callback([flags] { train(*flags); });
}

}  // namespace poise::cli
