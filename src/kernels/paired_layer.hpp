#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "poise/learn/matrix.hpp"

namespace poise {

/// An integer layer laid out for multiplying two inputs at once. Its inputs are padded to an even
/// number and its outputs as rows of floats are, with weights and biases of 0.
struct PairedLayer {
  /// The two weights that one pair of inputs has for each of kRowPadding outputs: a cache line.
  struct alignas(64) Line {
    std::array<std::int16_t, std::size_t{2} * kRowPadding> weights;
  };

  int pairs;
  int outputs;
  /// Those of the first pair come first.
  std::vector<Line> lines;
  std::vector<std::int32_t> bias;

  /// `rows` has a row of weights for each bias.
  PairedLayer(std::span<const std::int16_t> rows, std::span<const std::int32_t> biases)
      : outputs(padded(static_cast<int>(biases.size()))), bias(biases.begin(), biases.end()) {
    const std::size_t inputs = rows.size() / biases.size();
    pairs = static_cast<int>(inputs + 1) / 2;
    bias.resize(outputs);
    lines.resize(static_cast<std::size_t>(pairs) * outputs / kRowPadding);
    for (std::size_t out = 0; out < biases.size(); ++out) {
      for (std::size_t in = 0; in < inputs; ++in) {
        lines[(in / 2 * outputs + out) / kRowPadding].weights[out % kRowPadding * 2 + in % 2] =
            rows[out * inputs + in];
      }
    }
  }
};

}  // namespace poise
