#include <fmt/format.h>

#include <memory>

#include "cli/cells.hpp"
#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "experiment/benchmark.hpp"
#include "support/text_table.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"

namespace poise::cli {
namespace {

struct BenchFlags {
  ConfigFlags config;
  std::int64_t steps = 0;
};

/// With no task named: textbook DQN on CartPole-v1, at three sizes unless one is given.
std::vector<Config> bench_configs(const Assignments& given) {
  if (sets(given, "env")) return {resolve(given)};
  const Assignments cart_pole = {{"env", "CartPole-v1"}};
  if (resolve(cart_pole + given).algo != Algo::kDqn) return {resolve(cart_pole + given)};
  const Assignments plain = cart_pole + preset("plain-dqn");
  if (sets(given, "dqn.hidden")) return {resolve(plain + given)};
  const auto sized = [&](const char* hidden, int batch, const char* activation) {
    return resolve(
        plain +
        Assignments{{"dqn.hidden", hidden}, {"dqn.batch", batch}, {"dqn.activation", activation}} +
        given);
  };
  return {sized("64,64", 32, "relu"), sized("128,64", 100, "elu"), sized("256,256", 64, "relu")};
}

void print_bench(const Json& results, double peak_flops) {
  TextTable table = {{"learner", "kernels", "threads", "us a step", "GFLOP/s", "% of peak",
                      "ns a decision", "ns an eval step"}};
  for (const Json& result : results) {
    const auto period = [&](const char* rate, int decimals, double unit) {
      return number_cell(1 / result[rate].get<double>(), decimals, unit);
    };
    std::string learner = result["algo"];
    if (!result["hidden"].is_null()) {
      learner += fmt::format(" {}, batch {}", result["hidden"].dump(), result["batch"].dump());
    }
    table.push_back(
        {learner, result["kernels"], number_cell(result["threads"]),
         period("steps_per_second", 3, 1e6), number_cell(result["flops_per_second"], 1, 1e-9),
         number_cell(result["share_of_peak"], 0, 100), period("decisions_per_second", 0, 1e9),
         period("evaluation_steps_per_second", 0, 1e9)});
  }
  fmt::print("{}\nWhole training steps on {}. One core's measured peak is {} GFLOP/s.\n",
             aligned_text(table, 2), results[0]["env"].get<std::string>(),
             number_cell(peak_flops, 0, 1e-9));
}

void bench(const BenchFlags& flags) {
  const std::vector<Config> configs = bench_configs(flags.config.assignments());
  const double peak_flops = measure_peak_flops();
  Json results = Json::array();
  for (const Config& config : configs) {
    const std::int64_t usual_steps = config.algo == Algo::kDqn ? 5000 : 1'000'000;
    results.push_back(benchmark(config, flags.steps > 0 ? flags.steps : usual_steps,
                                flags.config.threads, peak_flops));
  }
  if (flags.config.json) {
    fmt::print("{}", json_text({{"core_peak_flops_per_second", peak_flops}, {"results", results}}));
  } else {
    print_bench(results, peak_flops);
  }
}

}  // namespace

void add_bench_command(CLI::App& app) {
  const auto flags = std::make_shared<BenchFlags>();
  CLI::App& command = *app.add_subcommand("bench", "Time training steps, decisions and evaluation");
  flags->config.threads = 1;
  flags->config.add_for_training_to(command);
  command.add_option("--steps", flags->steps, "Steps to time (5,000; a million for tables)")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  command.callback([flags] { bench(*flags); });
}

}  // namespace poise::cli
