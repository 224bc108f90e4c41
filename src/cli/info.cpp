#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "measure/survey.hpp"
#include "support/text_table.hpp"
#include "train/agent.hpp"
#include "train/machine.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"
#include "train/settings.hpp"

namespace poise::cli {
namespace {

struct InfoFlags {
  ConfigFlags config;
  bool settings = false;
};

void print_settings(const InfoFlags& flags) {
  const Config config = resolve(flags.config.assignments());
  if (flags.config.json) {
    fmt::print("{}", json_text({{"config", config_text(config)},
                                {"learner_bytes", learner_bytes(config)}}));
  } else {
    fmt::print("# The learner takes {} bytes.\n{}", learner_bytes(config), config_text(config));
  }
}

void info(const InfoFlags& flags) {
  if (flags.settings || !flags.config.assignments().empty()) return print_settings(flags);
  Json facts = describe_machine();
  facts["backends"] = {"scalar", "simd"};
  facts["environments"] = kEnvNames;
  facts["presets"] = std::vector(preset_names().begin(), preset_names().end());
  const Json sensors = measure::sensors_json();
  if (flags.config.json) {
    facts["sensors"] = sensors;
    fmt::print("{}", json_text(facts));
    return;
  }
  TextTable table;
  for (const auto& [name, value] : facts.items()) {
    std::vector<std::string> words;
    for (const Json& item : value) words.push_back(plain_text(item));
    table.push_back({name, fmt::to_string(fmt::join(words, ", "))});
  }
  fmt::print("{}\n{}", aligned_text(table, 2), measure::sensors_text(sensors));
}

}  // namespace

void add_info_command(CLI::App& app) {
  const auto flags = std::make_shared<InfoFlags>();
  CLI::App& command = *app.add_subcommand("info", "Describe this machine, or a task's settings");
  command.add_flag("--settings", flags->settings,
                   "Print every setting, explained, as a config file");
  flags->config.add_for_training_to(command);
  command.callback([flags] { info(*flags); });
}

}  // namespace poise::cli
