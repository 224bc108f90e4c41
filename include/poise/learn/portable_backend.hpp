#pragma once

#include <array>

#include "poise/learn/activation.hpp"
#include "poise/learn/matrix.hpp"
#include "poise/learn/optimizer.hpp"
#include "poise/learn/sole_caller.hpp"

namespace poise {

/// The back end that runs anywhere, and the definition of what the others must compute.
///
/// run(job) calls job(worker) on each of a back end's workers, which all make the same calls and
/// share out the work of each. for_each, dense, head and propagate work row by row: a later one of
/// them over as many rows may read what they wrote to that row. Any other reading of a result needs
/// sync() first. A row's result never depends on the other rows, nor on the number of workers.
struct PortableBackend : SoleCaller {
  template <class Job>
  constexpr void run(const Job& job) const {
    job(*this);
  }

  /// As run(), for a job too small to be worth sharing out.
  template <class Job>
  constexpr void run_small(const Job& job) const {
    job(*this);
  }

  template <class Function>
  static constexpr void for_each(int rows, const Function& function) {
    for (int row = 0; row < rows; ++row) function(row);
  }

  static constexpr void sync() {}

  /// out = activation(in weights + bias), with a row of `weights` for each input.
  static constexpr void dense(const Matrix& in, const Matrix& weights, const float* bias,
                              Activation activation, const Matrix& out) {
    multiply(in.data, in.stride, 1, weights, out, [&](int row, int column, float sum) {
      out[row][column] = activate(activation, sum + bias[column]);
    });
  }

  /// out = in weights' + bias, with a row of `weights` for each of the few outputs.
  static constexpr void head(const Matrix& in, const Matrix& weights, const float* bias,
                             const Matrix& out) {
    for (int row = 0; row < out.rows; ++row) {
      for (int action = 0; action < out.columns; ++action) {
        float sum = 0;
        for (int i = 0; i < in.columns; ++i) sum += in[row][i] * weights[action][i];
        out[row][action] = sum + bias[action];
      }
    }
  }

  /// out = (errors weights) * the slope at `activated`, with a row of `weights` for each error.
  static constexpr void propagate(const Matrix& errors, const Matrix& weights,
                                  const Matrix& activated, Activation activation,
                                  const Matrix& out) {
    multiply(errors.data, errors.stride, 1, weights, out, [&](int row, int column, float sum) {
      out[row][column] = sum * activation_slope(activation, activated[row][column]);
    });
  }

  /// Steps `weights` along the gradient left' right, which is never stored. Unless `transposed` is
  /// empty, it then receives the new weights' transpose.
  static constexpr void descend(const Matrix& left, const Matrix& right, const OptimizerStep& step,
                                const Matrix& weights, const Matrix& transposed) {
    multiply(left.data, 1, left.stride, right, weights, [&](int row, int column, float gradient) {
      step.apply(&weights[row][column], gradient);
      if (transposed.data != nullptr) transposed[column][row] = weights[row][column];
    });
  }

 private:
  /// Calls finish(row, column, sum) for each element of the product of `left` and `right`, which
  /// has the shape of `out`. A strip of sums is small enough for a microcontroller's registers.
  template <class Finish>
  static constexpr void multiply(const float* left, int row_stride, int depth_stride,
                                 const Matrix& right, const Matrix& out, const Finish& finish) {
    for (int row = 0; row < out.rows; ++row) {
      for (int first = 0; first < out.columns; first += kRowPadding) {
        std::array<float, kRowPadding> sums{};
        for (int k = 0; k < right.rows; ++k) {
          const float factor = left[row * row_stride + k * depth_stride];
          const float* strip = right[k] + first;
          for (int j = 0; j < kRowPadding; ++j) sums[j] += factor * strip[j];
        }
        for (int j = 0; j < kRowPadding && first + j < out.columns; ++j) {
          finish(row, first + j, sums[j]);
        }
      }
    }
  }
};

}  // namespace poise
