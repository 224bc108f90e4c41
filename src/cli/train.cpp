#include <fmt/core.h>

#include <memory>
#include <optional>

#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/gpu_use.hpp"
#include "cli/interrupt.hpp"
#include "cli/meter_options.hpp"
#include "cli/progress_bar.hpp"
#include "experiment/sitting.hpp"
#include "measure/summary.hpp"
#include "train/rig_advice.hpp"

namespace poise::cli {
namespace {

struct TrainFlags {
  ConfigFlags config;
  std::string out;
  std::string resume;
  std::string from;
  measure::MeterOptions meter;
};

RunRequest request_of(const TrainFlags& flags) {
  RunRequest request{flags.config.assignments(), flags.config.supplied(), flags.out, flags.resume};
  if (flags.resume.empty() && !request.supplied) require_env(request.given);
  if (!flags.from.empty()) request.from.emplace(flags.from);
  request.check = [&](const Config& config) { flags.config.require_sets_used(config); };
  request.threads = flags.config.threads;
  return request;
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
    fmt::print("The best policy, from step {}, {} {} validation episodes (mean return {:.1f}).\n",
               best["step"].get<std::int64_t>(),
               best["successes"].is_null()
                   ? "played"
                   : fmt::format("succeeded in {} of", best["successes"].dump()),
               best["episodes"].get<std::int64_t>(), best["mean_return"].get<double>());
  }
  if (const Config& config = run.trainer().config(); config.env == EnvId::kRig) {
    fmt::print("The rig: {}.\n{}", rig_text(config.rig),
               summary["status"] == "unsolved" ? doubts_about(config.rig) : "");
  }
  fmt::print("{}", measure::cost_text(summary["cost"]));
  fmt::print("Saved in {}{}\n", run.folder().string(),
             run.trainer().finished() ? "" : "; go on with --resume");
}

void train(const TrainFlags& flags) {
  const std::atomic<bool>& stop = catch_interrupts();
  // Bad options are refused before a folder is made, but only the run knows its back end.
  std::optional<measure::Meter> meter(std::in_place, flags.meter);
  const RunRequest request = request_of(flags);
  Run run = open_run(request);
  if (run.trainer().config().backend == BackendId::kCuda) {
    meter.emplace(start_using_gpu(flags.meter));
  }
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
  Json summary = train_and_measure(request, run, *meter, stop, show_news);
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
