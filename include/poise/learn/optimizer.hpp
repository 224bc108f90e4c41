#pragma once

#include <cstddef>

#include "poise/core/math.hpp"
#include "poise/core/state.hpp"

namespace poise {

enum class OptimizerKind { kSgd, kRmsprop, kAdam };

/// These mean what they do in PyTorch.
struct OptimizerSettings {
  OptimizerKind kind = OptimizerKind::kAdam;
  float rate = 1e-3F;
  float beta1 = 0.9F;
  float beta2 = 0.999F;
  float rmsprop_decay = 0.9F;
  float epsilon = 1e-8F;
};

/// One update's constants. RMSprop is Adam with no momentum and no bias correction, so a kernel
/// needs only this rule and plain descent.
struct OptimizerStep {
  bool adaptive;
  float rate;
  float beta1;
  float beta2;
  float epsilon;
  /// How many floats after a parameter its mean gradient and mean square lie.
  std::ptrdiff_t to_mean;
  std::ptrdiff_t to_square;

  /// The same step, for a copy of the parameters that lies `distance` floats after them.
  [[nodiscard]] constexpr OptimizerStep for_copy(std::ptrdiff_t distance) const {
    return {adaptive, rate, beta1, beta2, epsilon, to_mean - distance, to_square - distance};
  }

  constexpr void apply(float* parameter, float gradient) const {
    if (!adaptive) {
      *parameter -= rate * gradient;
      return;
    }
    float& mean = parameter[to_mean];
    float& square = parameter[to_square];
    mean = beta1 * mean + (1 - beta1) * gradient;
    square = beta2 * square + (1 - beta2) * gradient * gradient;
    *parameter -= rate * mean / (math::sqrt(square) + epsilon);
  }
};

class Optimizer {
 public:
  constexpr explicit Optimizer(const OptimizerSettings& settings) : settings_(settings) {}

  constexpr void reset() { *this = Optimizer(settings_); }

  [[nodiscard]] constexpr bool adaptive() const { return settings_.kind != OptimizerKind::kSgd; }

  /// The two arrays of moments follow the parameters at intervals of `moments` floats.
  constexpr OptimizerStep next_step(std::ptrdiff_t moments) {
    if (settings_.kind != OptimizerKind::kAdam) {
      return {adaptive(),        settings_.rate, 0,          settings_.rmsprop_decay,
              settings_.epsilon, moments,        2 * moments};
    }
    const auto faded = [](float power, float beta) { return power > 1e-9F ? power * beta : 0; };
    beta1_power_ = faded(beta1_power_, settings_.beta1);
    beta2_power_ = faded(beta2_power_, settings_.beta2);
    const float root = math::sqrt(1 - beta2_power_);
    const float rate = settings_.rate * root / (1 - beta1_power_);
    return {true,    rate,       settings_.beta1, settings_.beta2, settings_.epsilon * root,
            moments, 2 * moments};
  }

  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    visit({"optimizer", "beta1_power"}, scalar_of(beta1_power_));
    visit({"optimizer", "beta2_power"}, scalar_of(beta2_power_));
  }

 private:
  OptimizerSettings settings_;
  float beta1_power_ = 1;
  float beta2_power_ = 1;
};

}  // namespace poise
