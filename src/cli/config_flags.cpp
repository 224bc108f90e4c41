#include "cli/config_flags.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "train/config.hpp"
#include "train/plugin.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"
#include "train/settings.hpp"

namespace poise::cli {

CLI::Option* ConfigFlags::add_setting_flag(CLI::App& command, const std::string& flag,
                                           const std::string& key, const std::string& help) {
  return command.add_option_function<std::string>(
      flag,
      [this, key](const std::string& value) {
        named_.push_back({key, value});
      },
      help);
}

void ConfigFlags::add_basics_to(CLI::App& command) {
  command.add_option("--set", sets_, "Change a setting; see `poise info --settings ENV`")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_setting_flag(command, "--seed", "seed", "Decides every random number")->type_name("N");
  command.add_option("--threads", threads, "The most threads to use; no result depends on it")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  command.add_flag("--json", json, "Print one JSON object");
}

void ConfigFlags::add_for_evaluation_to(CLI::App& command) {
  add_basics_to(command);
  add_setting_flag(command, "--backend", "backend",
                   "auto, scalar, simd or cuda (never run on a GPU)");
}

void ConfigFlags::add_for_training_to(CLI::App& command) {
  command.add_option_function<std::string>(
      "ENV",
      [this](const std::string& env) {
        if (names_a_plugin(env)) {
          plugin_ = env;
        } else {
          named_.push_back({"env", env});
        }
      },
      fmt::format("{}, or your own as LIBRARY.so", fmt::join(kEnvNames, ", ")));
  add_setting_flag(command, "--algo", "algo", "q, sarsa or dqn (the default)");
  command.add_option("--preset", preset_, fmt::to_string(fmt::join(preset_names(), ", ")))
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_option("--config", file_, "Settings; they override the preset, and flags them")
      ->type_name("FILE.toml")
      ->allow_extra_args(false);
  add_for_evaluation_to(command);
}

void ConfigFlags::add_plugin_to(CLI::App& command) {
  command.add_option("--env", plugin_, "Play it in the environment of this shared library")
      ->type_name("LIBRARY.so");
}

std::optional<Supplied> ConfigFlags::supplied() const {
  return plugin_.empty() ? std::nullopt : std::optional(load_plugin(plugin_));
}

Assignments ConfigFlags::assignments() const {
  Assignments all;
  for (const std::string& name : preset_) all = all + preset(name);
  for (const std::string& path : file_) all = all + assignments_in_file(path);
  for (const std::string& flag : sets_) all.push_back(assignment_in_flag(flag));
  return all + named_;
}

void ConfigFlags::require_sets_used(const Config& config) const {
  for (const std::string& flag : sets_) {
    const std::string key = assignment_in_flag(flag).key;
    if (!setting_applies(config, key)) {
      throw InputError("{} does not apply to {} on {}", key, name_of(config.algo),
                       config.env_name());
    }
  }
}

void require_env(const Assignments& given) {
  if (!sets(given, "env")) throw InputError("name an environment: {}", fmt::join(kEnvNames, ", "));
}

}  // namespace poise::cli
