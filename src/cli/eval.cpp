#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/meter_options.hpp"
#include "measure/summary.hpp"
#include "support/stopwatch.hpp"
#include "train/environment.hpp"
#include "train/evaluate.hpp"

namespace poise::cli {
namespace {

struct EvalFlags {
  ConfigFlags config;
  std::string policy;
  std::int64_t episodes = 100;
  std::string telemetry;
  measure::MeterOptions meter;
};

std::filesystem::path telemetry_path(const EvalFlags& flags) {
  const bool in_run = flags.telemetry.empty() && std::filesystem::is_directory(flags.policy) &&
                      access(flags.policy.c_str(), W_OK) == 0;
  return in_run ? flags.policy + "/telemetry-eval.csv" : flags.telemetry;
}

void eval(const EvalFlags& flags) {
  const PolicyFile policy(flags.policy);
  Config config = evaluation_config(policy, flags.config.assignments());
  if (const auto supplied = flags.config.supplied()) supplied->attach_to(config);
  if (config.env == EnvId::kExternal && !config.external) throw_missing_environment(config);
  const auto play_all = [&] {
    return evaluate(config, policy, flags.episodes, flags.config.threads);
  };
  measure::Meter meter(flags.meter);
  meter.start(telemetry_path(flags));
  const Stopwatch stopwatch;
  const Score score = play_all();
  const double seconds = stopwatch.seconds();
  measure::Cost cost = meter.stop_or_repeat([&] { return play_all().steps == score.steps; });
  cost.work.episodes = score.episodes;
  cost.work.steps = score.steps;
  const double mean_episode_s = score.mean_steps() * facts_of(config).period_s;
  if (flags.config.json) {
    Json result = {{"env", config.env_name()}, {"seed", config.seed}};
    result.update(score.json(config.counts_successes()));
    result.update({{"mean_episode_s", mean_episode_s > 0 ? Json(mean_episode_s) : Json(nullptr)},
                   {"seconds", seconds},
                   {"cost", measure::cost_json(cost)}});
    fmt::print("{}", json_text(result));
    return;
  }
  if (config.counts_successes()) {
    fmt::print("{} of {} episodes succeeded on {}.\n", score.successes, score.episodes,
               config.env_name());
  } else {
    fmt::print("Played {} episodes of {}.\n", score.episodes, config.env_name());
  }
  fmt::print("Mean return {:.1f}, worst {:.1f}; mean length {:.0f} steps{}.\n", score.mean_return(),
             score.worst_return, score.mean_steps(),
             mean_episode_s > 0 ? fmt::format(" ({:.1f} s)", mean_episode_s) : "");
  fmt::print("{}", measure::cost_text(measure::cost_json(cost)));
}

}  // namespace

void add_eval_command(CLI::App& app) {
  const auto flags = std::make_shared<EvalFlags>();
  CLI::App& command = *app.add_subcommand("eval", "Score a policy on starts that it never saw");
  command.add_option("POLICY", flags->policy, "A run folder or a policy file")->required();
  command.add_option("--episodes", flags->episodes, "How many to play (100)")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  flags->config.add_for_evaluation_to(command);
  flags->config.add_plugin_to(command);
  command
      .add_option("--telemetry", flags->telemetry,
                  "Write the samples here; by default telemetry-eval.csv in a run folder")
      ->type_name("FILE");
  add_meter_options(command, flags->meter);
  command.callback([flags] { eval(*flags); });
}

}  // namespace poise::cli
