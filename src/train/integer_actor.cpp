#include "train/integer_actor.hpp"

#include <algorithm>
#include <utility>

namespace poise {

IntegerActor::IntegerActor(IntegerPolicy policy)
    : policy_(std::move(policy)), values_(1 + padded(policy_.columns)) {
  int widest = std::max(padded(policy_.inputs), policy_.layout.tilings);
  for (const IntegerLayer& layer : policy_.layers) {
    widest = std::max(widest, layers_.emplace_back(layer.weights, layer.bias).outputs);
  }
  level_.resize(widest);
  work_.resize(widest);
}

int IntegerActor::act(const Kernels& kernels, const float* readings) {
  policy_.is_table() ? look_up(readings) : run_layers(kernels, readings);
  return best_action(values_.data(), policy_.actions);
}

void IntegerActor::look_up(const float* readings) {
  policy_.locate(readings, work_);
  for (int column = 0; column < policy_.columns; ++column) {
    std::int32_t sum = 0;
    for (int t = 0; t < policy_.layout.tilings; ++t) {
      sum += policy_.table[static_cast<std::size_t>(work_[t]) * policy_.columns + column];
    }
    values_[column + 1] = sum;
  }
}

void IntegerActor::run_layers(const Kernels& kernels, const float* readings) {
  for (int i = 0; i < policy_.inputs; ++i) {
    level_[i] = static_cast<std::int16_t>(policy_.input(i, readings[i]));
  }
  for (std::size_t i = 0; i + 1 < layers_.size(); ++i) {
    kernels.add_up(layers_[i], level_.data(), work_.data());
    policy_.layers[i].activate(kernels, policy_.activation, work_.data(), level_.data());
  }
  kernels.add_up(layers_.back(), level_.data(), &values_[1]);
}

}  // namespace poise
