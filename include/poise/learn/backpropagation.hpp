#pragma once

#include <algorithm>
#include <array>

#include "poise/learn/network.hpp"
#include "poise/learn/optimizer.hpp"
#include "poise/learn/sole_caller.hpp"

namespace poise {

/// Turns errors at a network's outputs into one step of its parameters.
///
/// It keeps a copy of each inner layer with a row for each output, steps that, and transposes it
/// into the network. Errors flow back along such rows, and a ReLU that is off for the whole batch,
/// as a third or more often are, is then a row that kernels can skip.
class Backpropagation {
 public:
  constexpr Backpropagation(Arena& arena, const Network& network, int rows)
      : errors_(network.take_levels(arena, rows, 1)), one_(arena.take<float>(1)) {
    for (int layer = 1; layer < network.depth(); ++layer) {
      transposed_[layer] = network.transposed_shape(layer);
      transposed_[layer].data = arena.take<float>(Network::whole_blocks(transposed_[layer]));
    }
  }

  /// Call this before the first step, and whenever something else has changed the parameters.
  template <class Backend = SoleCaller>
  constexpr void reset(const Network& network, float* parameters, const Backend& backend = {}) {
    const auto clear = [&](float* floats, std::uint64_t count) {
      backend.spread(count, [=](std::uint64_t i) { floats[i] = 0; });
    };
    backend.once([&] { *one_ = 1; });
    for (const Matrix& level : errors_) clear(level.data, level[level.rows] - level.data);
    for (int layer = 1; layer < network.depth(); ++layer) {
      const Matrix weights = network.weights(parameters, layer);
      const Matrix& transposed = transposed_[layer];
      clear(transposed.data, Network::whole_blocks(transposed));
      backend.spread(weights.rows, [&](std::uint64_t in) {
        const float* row = weights[static_cast<int>(in)];
        for (int out = 0; out < weights.columns; ++out) transposed[out][in] = row[out];
      });
    }
  }

  /// Where the caller puts the loss's derivative by each output.
  [[nodiscard]] constexpr const Matrix& output_errors(const Network& network) const {
    return errors_[network.depth() + 1];
  }

  /// `levels` holds the forward pass that the output errors came from.
  template <class Worker>
  constexpr void descend(Worker& worker, const Network& network, float* parameters,
                         const Levels& levels, const OptimizerStep& step) const {
    const int head = network.depth();
    const int rows = errors_[head + 1].rows;
    for (int layer = head; layer > 0; --layer) {
      worker.propagate(errors_[layer + 1],
                       layer == head ? network.weights(parameters, head) : transposed_[layer],
                       levels[layer].first(rows), network.activation(), errors_[layer]);
    }
    worker.sync();

    // A bias is a weight on an input that is always one.
    const Matrix ones{one_, rows, 1, 0};
    for (int layer = 0; layer <= head; ++layer) {
      const Matrix inputs = levels[layer].first(rows);
      const Matrix& errors = errors_[layer + 1];
      const Matrix weights = network.weights(parameters, layer);
      if (network.is_inner(layer)) {
        const Matrix& copy = transposed_[layer];
        worker.descend(errors, inputs, step.for_copy(copy.data - weights.data), copy, weights);
      } else if (layer == head) {
        worker.descend(errors, inputs, step, weights, Matrix{});
      } else {
        worker.descend(inputs, errors, step, weights, Matrix{});
      }
      worker.descend(ones, errors, step, network.bias(parameters, layer), Matrix{});
    }
    worker.sync();
  }

 private:
  Levels errors_;
  float* one_;
  std::array<Matrix, kMaxHiddenLayers + 1> transposed_{};
};

}  // namespace poise
