#include "experiment/study.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/cells.hpp"
#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress_bar.hpp"
#include "support/text_table.hpp"

namespace poise::cli {
namespace {

struct StudyFlags {
  ConfigFlags config;
  std::string env = "rig-study";
  StudyOptions options;
};

/// A pole left alone falls within about a second.
std::string verdict(const Json& run) {
  if (run["eval_successes"].is_null()) return "diverged";
  if (run["eval_successes"] >= 99) return "balances";
  return run["eval_mean_balance_s"] >= 3 ? "learned in part" : "did not learn";
}

void print_study(const Json& runs) {
  TextTable time = {{"Time", "back end", "episodes", "steps", "seconds", "us a step", "speed-up"}};
  TextTable reward = {{"Reward", "back end", "verdict", "return, last tenth", "longest s",
                       "new starts: mean s", "held 60 s"}};
  double plain_step_s = 0;
  for (const Json& run : runs) {
    const double step_s = run["seconds"].get<double>() / run["steps"].get<double>();
    if (run["backend"] == "scalar") plain_step_s = step_s;
    time.push_back({run["learner"], run["backend"], number_cell(run["episodes"]),
                    number_cell(run["steps"]), number_cell(run["seconds"], 3),
                    number_cell(step_s, 3, 1e6), number_cell(plain_step_s / step_s, 1)});
    reward.push_back(
        {run["learner"], run["backend"], verdict(run),
         number_cell(run["last_tenth_mean_return"], 1), number_cell(run["longest_episode_s"], 1),
         number_cell(run["eval_mean_balance_s"], 1),
         number_cell(run["eval_successes"]) + '/' + number_cell(run["eval_episodes"])});
  }
  fmt::print("{}\n{}\nThere are no GPU rows, since that back end is untested.\n",
             aligned_text(time, 2), aligned_text(reward, 3));
}

void study(const StudyFlags& flags) {
  ProgressBar bar;
  StudyOptions options = flags.options;
  options.given = Assignments{{"env", flags.env}, {"seed", 42}} + flags.config.assignments();
  options.threads = flags.config.threads;
  options.on_progress = [&](const std::string& learner, double share) {
    bar.show(share, [&] { return learner; });
  };
  const Json runs = run_study(options, catch_interrupts());
  bar.erase();
  if (flags.config.json) {
    fmt::print("{}", json_text({{"runs", runs}}));
  } else {
    print_study(runs);
  }
  exit_if_interrupted();
}

}  // namespace

void add_study_command(CLI::App& app) {
  const auto flags = std::make_shared<StudyFlags>();
  CLI::App& command =
      *app.add_subcommand("study", "Repeat the 2024 study's experiment, beside Poise's defaults");
  command.add_option("ENV", flags->env, "rig-study (the default) or rig");
  command.add_option("--only", flags->options.only, "Run only these learners")
      ->type_name("NAME,...")
      ->delimiter(',');
  command.add_option("--share", flags->options.share, "Run this share of the study's episodes")
      ->check(CLI::Range(1e-6, 1.0).description(""));
  flags->config.add_basics_to(command);
  command.callback([flags] { study(*flags); });
}

}  // namespace poise::cli
