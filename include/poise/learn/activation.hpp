#pragma once

#include "poise/core/math.hpp"

namespace poise {

enum class Activation { kRelu, kElu, kTanh };

constexpr float activate(Activation activation, float x) {
  if (activation == Activation::kRelu) return x > 0 ? x : 0;
  if (activation == Activation::kElu) return x > 0 ? x : math::exp(x) - 1;
  return math::tanh(x);
}

/// The derivative in terms of the activation's output `y`, so that inputs need not be kept.
constexpr float activation_slope(Activation activation, float y) {
  if (activation == Activation::kRelu) return y > 0 ? 1 : 0;
  if (activation == Activation::kElu) return y > 0 ? 1 : y + 1;
  return 1 - y * y;
}

}  // namespace poise
