#pragma once

#include "poise/learn/q_network.hpp"
#include "train/flat_policy.hpp"
#include "train/policy_file.hpp"

namespace poise::deploy {

using FloatLayer = Dense<float, float>;

/// Takes action 0's row from every row, which changes no decision.
void make_leads(FloatLayer& head);

/// What a QNetwork or QTable holds.
struct FloatPolicy : FlatPolicy<float, float, FloatLayer> {
  /// It has no weights until allocate().
  explicit FloatPolicy(const Config& config);
  /// Throws InputError if the file does not match `config`.
  FloatPolicy(const Config& config, const PolicyFile& file);

  void copy_from(QNetwork& network);
  void copy_to(QNetwork& network);

  void visit_state(TensorVisitor& visit);
};

}  // namespace poise::deploy
