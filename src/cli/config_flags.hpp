#pragma once

#include <CLI/CLI.hpp>

#include <optional>
#include <string>
#include <vector>

#include "kernels/team.hpp"
#include "train/supplied.hpp"

namespace poise::cli {

/// The flags that choose settings, which several commands share.
class ConfigFlags {
 public:
  /// --set, --seed, --threads and --json.
  void add_basics_to(CLI::App& command);
  /// Those and --backend.
  void add_for_evaluation_to(CLI::App& command);
  /// Those and ENV, --algo, --preset and --config.
  void add_for_training_to(CLI::App& command);
  /// --env, for a command that takes a policy.
  void add_plugin_to(CLI::App& command);

  /// Loads the shared library that ENV or --env names, if one does.
  [[nodiscard]] std::optional<Supplied> supplied() const;

  /// The preset, then the file, then the flags.
  [[nodiscard]] Assignments assignments() const;

  /// Throws InputError for a --set that is for another learner. Files and presets may serve both.
  void require_sets_used(const Config& config) const;

  int threads = available_cores();
  bool json = false;

 private:
  CLI::Option* add_setting_flag(CLI::App& command, const std::string& flag, const std::string& key,
                                const std::string& help);

  std::vector<std::string> preset_;
  std::vector<std::string> file_;
  std::vector<std::string> sets_;
  std::string plugin_;
  Assignments named_;
};

/// Throws InputError unless `given` names an environment.
void require_env(const Assignments& given);

}  // namespace poise::cli
