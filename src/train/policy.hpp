#pragma once

#include <optional>
#include <variant>

#include "kernels/kernels.hpp"
#include "train/config.hpp"
#include "train/environment.hpp"
#include "train/integer_actor.hpp"
#include "train/memory.hpp"
#include "train/policy_file.hpp"

namespace poise {

const Kernels& kernels_for(BackendId backend);

/// The greedy policy in a file. For one thread at a time.
class Policy {
 public:
  /// How many observations a network judges at once.
  static constexpr int kBatch = 64;

  /// Throws InputError if the file does not match `config`.
  Policy(const Config& config, const PolicyFile& file);

  /// The best action for each of `count` rows of inputs: observed values, then past actions.
  void act(const float* inputs, int count, int* actions);

 private:
  using Function = std::variant<QNetwork, QTable, IntegerActor>;

  template <class Floats, class... Shape>
  Floats load_floats(const PolicyFile& file, const Shape&... shape);
  Function load(const Config& config, const PolicyFile& file);

  OwnedTask task_;
  const Kernels& kernels_;
  std::optional<ArenaMemory> memory_;
  Function function_;
};

/// Policy::act for a network or table wherever it lives, as in a learner.
void act_in_batch(QNetwork& network, const Kernels& kernels, const float* inputs, int count,
                  int* actions);
void act_in_batch(QTable& table, const Kernels& kernels, const float* inputs, int count,
                  int* actions);

}  // namespace poise
