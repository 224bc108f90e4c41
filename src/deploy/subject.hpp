#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "deploy/float_policy.hpp"
#include "train/integer_policy.hpp"

namespace poise::deploy {

/// A policy about to be written in another language, with all that the writers must know of it.
struct Subject {
  /// Its weights are all 0, which is enough to find its size.
  Subject(std::string identifier, const Config& settings, Precision weights, int fallback_action);
  Subject(std::string identifier, const Config& settings, const PolicyFile& file,
          int fallback_action);

  std::string name;
  Config config;
  EnvironmentFacts facts;
  Precision precision;
  /// The action for a reading that is not finite.
  int fallback;
  std::variant<FloatPolicy, IntegerPolicy> policy;

  [[nodiscard]] int observations() const { return static_cast<int>(facts.observations.size()); }
  [[nodiscard]] int actions() const { return static_cast<int>(facts.action_values.size()); }
  [[nodiscard]] int past_actions() const { return config.episode.past_actions; }

  /// A reading beyond these counts as the limit.
  [[nodiscard]] Range limits(int input) const;
  /// What an action becomes as an input of later steps.
  [[nodiscard]] float remembered(int action) const;
};

/// Of the weights and biases alone.
std::int64_t weight_bytes(const Config& config, Precision precision);

/// Such as "4-64-64-2 network" or "table of 16 tilings".
std::string shape_text(const Config& config);

/// `name` as a C identifier, which is also safe as a file's name and within a comment. Throws
/// InputError if it has no ASCII letter or digit.
std::string identifier_for(std::string_view name);

/// The first action of the least force.
int gentlest_action(const EnvironmentFacts& facts);

}  // namespace poise::deploy
