#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "poise/learn/matrix.hpp"

namespace poise {

/// An integer layer laid out for multiplying two inputs at once. Its inputs are padded to an even
/// number and its outputs as rows of floats are, with weights and biases of 0.
struct PairedLayer {
  int pairs;
  int outputs;
  /// For each pair of inputs and each output, their two weights.
  std::vector<std::int16_t> weights;
  std::vector<std::int32_t> bias;

  /// `rows` has a row of weights for each bias.
  PairedLayer(std::span<const std::int16_t> rows, std::span<const std::int32_t> biases)
      : outputs(padded(static_cast<int>(biases.size()))), bias(biases.begin(), biases.end()) {
    const std::size_t inputs = rows.size() / biases.size();
    pairs = static_cast<int>(inputs + 1) / 2;
    bias.resize(outputs);
    weights.resize(std::size_t{2} * pairs * outputs);
    for (std::size_t out = 0; out < biases.size(); ++out) {
      for (std::size_t in = 0; in < inputs; ++in) {
        weights[(in / 2 * outputs + out) * 2 + in % 2] = rows[out * inputs + in];
      }
    }
  }
};

}  // namespace poise
