#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "support/stopwatch.hpp"
#include "train/environment.hpp"
#include "train/evaluate.hpp"

namespace poise::cli {
namespace {

struct EvalFlags {
  ConfigFlags config;
  std::string policy;
  std::int64_t episodes = 100;
};

void eval(const EvalFlags& flags) {
  const PolicyFile policy(flags.policy);
  const Config config = evaluation_config(policy, flags.config.assignments());
  const Stopwatch stopwatch;
  const Score score = evaluate(config, policy, flags.episodes, flags.config.threads);
  const double mean_episode_s = score.mean_steps() * facts_of(make_environment(config)).period_s;
  if (flags.config.json) {
    fmt::print("{}", json_text({{"env", name_of(config.env)},
                                {"seed", config.seed},
                                {"episodes", score.episodes},
                                {"successes", score.successes},
                                {"mean_return", score.mean_return()},
                                {"mean_return_error", or_null(score.standard_error())},
                                {"worst_return", score.worst_return},
                                {"steps", score.steps},
                                {"mean_episode_s", mean_episode_s},
                                {"seconds", stopwatch.seconds()}}));
    return;
  }
  fmt::print("{} of {} episodes succeeded on {}.\n", score.successes, score.episodes,
             name_of(config.env));
  fmt::print("Mean return {:.1f}, worst {:.1f}; mean length {:.0f} steps ({:.1f} s).\n",
             score.mean_return(), score.worst_return, score.mean_steps(), mean_episode_s);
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
  command.callback([flags] { eval(*flags); });
}

}  // namespace poise::cli
