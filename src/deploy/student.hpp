#pragma once

#include <optional>
#include <vector>

#include "deploy/float_policy.hpp"
#include "deploy/quantise.hpp"
#include "poise/learn/backpropagation.hpp"
#include "train/memory.hpp"

namespace poise::deploy {

/// A network that learns to take a teacher's actions, by descending their cross-entropy.
class Student {
 public:
  /// It starts from `start`, or else from random weights.
  Student(const Config& config, std::optional<FloatPolicy> start, const Lessons& lessons,
          Random random);

  /// One course of updates. With a quantiser, errors come from the rounded weights and their
  /// corrections go to the unrounded ones (the straight-through estimator).
  FloatPolicy study(const Lessons& lessons, const Quantiser* quantiser);

 private:
  void sharpen_head(const Lessons& lessons);
  void update(const Lessons& lessons, const OptimizerStep& step);

  OwnedTask task_;
  ArenaMemory memory_;
  QNetwork network_;
  Backpropagation backpropagation_;
  Optimizer optimizer_;
  FloatPolicy policy_;
  Random random_;
};

/// One course for a table that is to be rounded: wherever the rounded table errs, the tiles lean
/// towards the teacher's action (the perceptron's rule).
void correct_table(FloatPolicy& table, const Quantiser& quantiser, const Lessons& lessons,
                   Random& random);

}  // namespace poise::deploy
