#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "deploy/float_policy.hpp"
#include "deploy/lessons.hpp"
#include "train/policy.hpp"

namespace poise::deploy {

/// How to make a policy smaller.
struct Recipe {
  Precision precision = Precision::kF32;
  /// The share of each hidden layer's units to remove.
  double prune = 0;
  /// The hidden layers of a new network that imitates the policy.
  std::optional<std::vector<int>> distil;
  /// Whether to train on if pruning or rounding has cost skill.
  bool fine_tune = true;
};

struct Candidate {
  Recipe recipe;
  Config config;
  /// An ordinary policy file.
  std::string bytes;
  /// The rounds of imitation that went into it.
  int courses = 0;
  /// On the starts that choose among candidates, which are not those that judge an export.
  /// It has no episodes if the candidate is the original.
  Score trial;
  bool as_good = true;

  [[nodiscard]] PolicyFile file() const { return {bytes, "the compressed policy"}; }
};

/// Called before each course, with the share of the most courses that is done and what is taught.
using Progress = std::function<void(double, const Config&)>;

/// Makes smaller policies from one original, and tries them in closed loop.
class Compressor {
 public:
  Compressor(const Config& config, const PolicyFile& original, std::int64_t episodes, int threads,
             Progress progress);

  /// The settings of what a recipe makes. Throws InputError if it does not suit the original.
  [[nodiscard]] Config config_for(const Recipe& recipe) const;
  /// Whether the recipe leaves the original as it is.
  [[nodiscard]] bool is_plain(const Recipe& recipe) const;

  /// Stops at the first policy that is as good as the original, and else gives the best it found.
  Candidate make(const Recipe& recipe);

  [[nodiscard]] const Lessons& lessons() const { return lessons_; }

 private:
  Candidate unchanged(const Recipe& recipe);
  void try_out(Candidate& candidate);

  const Config& config_;
  const PolicyFile& original_;
  std::int64_t episodes_;
  int threads_;
  Progress progress_;
  Policy teacher_;
  Lessons lessons_;
  std::optional<Score> original_trial_;
};

}  // namespace poise::deploy
