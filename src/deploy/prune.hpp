#pragma once

#include "deploy/float_policy.hpp"
#include "deploy/lessons.hpp"

namespace poise::deploy {

/// Keeps as many of each hidden layer's units as `smaller` has: those that sway the next layer
/// most. What the others add on average goes into its biases. Whole units go, since scattered
/// zero weights would save neither flash nor instructions.
FloatPolicy prune(const Config& config, FloatPolicy network, const Config& smaller,
                  const Lessons& lessons);

}  // namespace poise::deploy
