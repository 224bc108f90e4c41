#pragma once

#include <string>
#include <vector>

#include "train/config.hpp"
#include "train/setting.hpp"

namespace poise {

inline constexpr int kConfigFormat = 1;

/// Every setting, in the order of a config.toml, each referring into `config`.
std::vector<Setting> settings_of(Config& config);

/// Whether a run with this environment and learner reads the setting.
bool setting_applies(const Config& config, std::string_view key);

enum class ConfigText {
  /// Every setting that applies, each with its explanation.
  kWhole,
  /// The same with no explanations.
  kBare,
  /// Bare, and leaves out how long, where and from which seed it was trained, which a policy does
  /// not need.
  kPolicy,
};

/// TOML that reads back as the same configuration.
std::string config_text(Config config, ConfigText kind = ConfigText::kWhole);

}  // namespace poise
