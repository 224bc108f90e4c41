// The folders of runs and sweeps. An input stands in for one file of a sound folder.
#include <atomic>

#include "experiment/sweep.hpp"
#include "experiment/sweep_results.hpp"
#include "report/training_pages.hpp"
#include "target.hpp"

namespace poise::fuzz {
namespace {

/// `read` is given the folder.
Target folder_target(const std::function<void(const std::filesystem::path&)>& read) {
  std::vector<std::filesystem::path> names(std::filesystem::directory_iterator(scratch()), {});
  std::ranges::sort(names);
  std::vector<std::string> sound;
  Target target;
  for (const std::filesystem::path& name : names) {
    sound.push_back(read_file(name, 1 << 20));
    target.seeds.push_back(with_choice(target.seeds.size(), sound.back()));
  }
  target.read = [=](std::string_view input) {
    const std::size_t changed = take_choice(input, names.size());
    for (std::size_t i = 0; i < names.size(); ++i) saved(i == changed ? input : sound[i], names[i]);
    read(scratch());
  };
  return target;
}

}  // namespace

Target run_target() {
  for (const std::string name :
       {"config.toml", "episodes.csv", "summary.json", "telemetry.csv", "validations.csv"}) {
    saved(sample("tests/stored/dqn/" + name), name);
  }
  return folder_target([](const std::filesystem::path& folder) {
    const report::Record record = report::read_record(folder);
    std::ignore = report::run_page(record).html();
    std::ignore = report::comparison_page(std::vector{record, record}).html();
  });
}

Target sweep_target() {
  SweepPlan plan{.seeds = 2, .eval_episodes = 1};
  plan.set_grid(assignments_in_toml(sample("tests/stored/sarsa/config.toml"), "config.toml"),
                {"tabular.learning_rate=0.1,0.2"});
  plan.settle_in(scratch());
  run_sweep(plan, scratch(), {}, std::atomic(false));
  return folder_target([](const std::filesystem::path& folder) {
    std::filesystem::remove(folder / "summary.json");
    summarise_sweep(folder, SweepPlan::read(folder));
    std::ignore = report::comparison_page(std::vector{report::read_record(folder)}).html();
  });
}

}  // namespace poise::fuzz
