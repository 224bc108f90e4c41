#pragma once

#include <span>
#include <vector>

#include "deploy/float_policy.hpp"
#include "deploy/lessons.hpp"
#include "train/integer_policy.hpp"

namespace poise::deploy {

/// The nearest weight of `bits` bits to a number of steps.
int nearest_weight(float steps, int bits);

/// Turns policies of one shape into integers. The order of their actions' values is all it keeps.
class Quantiser {
 public:
  /// Readings and hidden units get room for twice what they reach in `lessons` or anywhere within
  /// the usual ranges.
  Quantiser(const Config& config, Precision precision, const Lessons& lessons);

  [[nodiscard]] IntegerPolicy quantise(FloatPolicy policy) const;

  /// Moves a network's weights to those that quantise() would give it.
  void round(FloatPolicy& network) const;

  /// What a table's weight of 1 stands for.
  [[nodiscard]] float table_step(const FloatPolicy& table) const;

 private:
  IntegerPolicy round_network(FloatPolicy& network, int samples) const;

  /// Its inputs are ready, and it has no weights.
  IntegerPolicy blank_;
  /// Padded rows of the first layer's inputs.
  std::vector<std::int16_t> samples_;
};

}  // namespace poise::deploy
