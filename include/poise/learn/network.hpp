#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>

#include "poise/core/arena.hpp"
#include "poise/core/copy.hpp"
#include "poise/core/random.hpp"
#include "poise/core/state.hpp"
#include "poise/learn/activation.hpp"
#include "poise/learn/matrix.hpp"

namespace poise {

inline constexpr int kMaxHiddenLayers = 8;

struct NetworkShape {
  /// The hidden layers' widths, up to the first 0. With none, the network is linear.
  std::array<int, kMaxHiddenLayers> hidden = {64, 64};
  Activation activation = Activation::kRelu;

  [[nodiscard]] constexpr int depth() const {
    return static_cast<int>(std::find(hidden.begin(), hidden.end(), 0) - hidden.begin());
  }
};

/// A batch's values at each level of a network: the inputs, each hidden layer, the outputs.
using Levels = std::array<Matrix, kMaxHiddenLayers + 2>;

/// Where a multilayer perceptron's layers lie in one flat array of floats, so that the same
/// description serves the weights, a frozen copy and the optimiser's moments.
///
/// Layer i leads from level i to level i + 1. A hidden layer's weights have a row for each input,
/// so that vectors run along its outputs. The last layer, the head, has too few outputs for that,
/// and has a row for each of them instead. So do the optimiser's moments of the inner layers,
/// between the first and the head; see Backpropagation.
class Network {
 public:
  constexpr Network(int inputs, const NetworkShape& shape, int outputs)
      : depth_(shape.depth()), activation_(shape.activation) {
    widths_[0] = inputs;
    copy_values(shape.hidden.data(), depth_, widths_.data() + 1);
    widths_[depth_ + 1] = outputs;
    for (int layer = 0; layer <= depth_; ++layer) {
      const Matrix matrix = weights_shape(layer);
      const std::uint64_t floats =
          is_inner(layer) ? std::max(whole_blocks(matrix), whole_blocks(transposed_shape(layer)))
                          : static_cast<std::uint64_t>(matrix.rows) * matrix.stride;
      starts_[layer + 1] = starts_[layer] + padded(widths_[layer + 1]) + floats;
    }
  }

  /// The number of hidden layers, which is also the head's index.
  [[nodiscard]] constexpr int depth() const { return depth_; }
  [[nodiscard]] constexpr int width(int level) const { return widths_[level]; }
  [[nodiscard]] constexpr Activation activation() const { return activation_; }
  /// The length of the flat array.
  [[nodiscard]] constexpr std::uint64_t size() const { return starts_[depth_ + 1]; }

  constexpr Matrix bias(float* parameters, int layer) const {
    return {parameters + starts_[layer], 1, widths_[layer + 1], padded(widths_[layer + 1])};
  }

  constexpr Matrix weights(float* parameters, int layer) const {
    Matrix matrix = weights_shape(layer);
    matrix.data = bias(parameters, layer)[1];
    return matrix;
  }

  [[nodiscard]] constexpr bool is_inner(int layer) const { return layer > 0 && layer < depth_; }

  /// With a row for each output, and no data.
  [[nodiscard]] constexpr Matrix transposed_shape(int layer) const {
    return {nullptr, widths_[layer + 1], widths_[layer], Matrix::stride_for(widths_[layer])};
  }

  /// The floats of a matrix that kernels transpose, which they do in whole square blocks.
  static constexpr std::uint64_t whole_blocks(const Matrix& matrix) {
    return static_cast<std::uint64_t>(padded(matrix.rows)) * matrix.stride;
  }

  /// Glorot's uniform weights and zero biases.
  constexpr void initialise(float* parameters, Random random) const {
    std::fill_n(parameters, size(), 0.0F);
    for (int layer = 0; layer <= depth_; ++layer) {
      const Matrix matrix = weights(parameters, layer);
      const float limit = math::sqrt(6 / static_cast<float>(matrix.rows + matrix.columns));
      for (int row = 0; row < matrix.rows; ++row) {
        for (int i = 0; i < matrix.columns; ++i) matrix[row][i] = random.uniform(-limit, limit);
      }
    }
  }

  /// Room for `rows` rows at each level from `first` on. clear() them before use.
  constexpr Levels take_levels(Arena& arena, int rows, int first = 0) const {
    Levels levels{};
    for (int level = first; level <= depth_ + 1; ++level) {
      const int stride = Matrix::stride_for(widths_[level]);
      levels[level] = {arena.take<float>(static_cast<std::uint64_t>(rows) * stride), rows,
                       widths_[level], stride};
    }
    return levels;
  }

  static constexpr void clear(const Levels& levels) {
    for (const Matrix& matrix : levels) std::fill(matrix[0], matrix[matrix.rows], 0.0F);
  }

  /// Fills the first `rows` rows of every level from those of the inputs.
  template <class Worker>
  constexpr void forward(Worker& worker, float* parameters, const Levels& levels, int rows) const {
    for (int layer = 0; layer < depth_; ++layer) {
      worker.dense(levels[layer].first(rows), weights(parameters, layer),
                   bias(parameters, layer).data, activation_, levels[layer + 1].first(rows));
    }
    worker.head(levels[depth_].first(rows), weights(parameters, depth_),
                bias(parameters, depth_).data, levels[depth_ + 1].first(rows));
  }

  /// Lists "GROUP.i.weight" as [outputs, inputs] and "GROUP.i.bias", as PyTorch lays them out.
  template <class Visit>
  constexpr void visit(Visit& visit, const char* group, float* parameters) const {
    visit_layers(visit, group, parameters, false);
  }

  /// The same for an array of moments.
  template <class Visit>
  constexpr void visit_moments(Visit& visit, const char* group, float* moments) const {
    visit_layers(visit, group, moments, true);
  }

 private:
  template <class Visit>
  constexpr void visit_layers(Visit& visit, const char* group, float* array, bool moments) const {
    for (int layer = 0; layer <= depth_; ++layer) {
      const Matrix matrix = weights(array, layer);
      const Matrix shape = transposed_shape(layer);
      const bool row_for_each_output = layer == depth_ || (moments && is_inner(layer));
      visit({group, "weight", layer},
            row_for_each_output
                ? matrix_of(matrix.data, shape.rows, shape.columns, shape.stride)
                : matrix_of(matrix.data, shape.rows, shape.columns, 1, matrix.stride));
      visit({group, "bias", layer}, vector_of(bias(array, layer).data, widths_[layer + 1]));
    }
  }

  [[nodiscard]] constexpr Matrix weights_shape(int layer) const {
    if (layer == depth_) return transposed_shape(layer);
    return {nullptr, widths_[layer], widths_[layer + 1], Matrix::stride_for(widths_[layer + 1])};
  }

  int depth_;
  Activation activation_;
  std::array<int, kMaxHiddenLayers + 2> widths_{};
  std::array<std::uint64_t, kMaxHiddenLayers + 2> starts_{};
};

}  // namespace poise
