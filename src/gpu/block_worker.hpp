#pragma once

#include <array>
#include <type_traits>

#include "gpu/block.hpp"
#include "poise/learn/activation.hpp"
#include "poise/learn/matrix.hpp"
#include "poise/learn/optimizer.hpp"

namespace poise::gpu {

/// Four floats that move in one instruction. Every row of a Matrix is whole, aligned quads.
struct alignas(16) [[gnu::may_alias]] Quad {
  float at[4];
};

POISE_BLOCK Quad& quad_at(float* first) { return *reinterpret_cast<Quad*>(first); }
POISE_BLOCK Quad quad_at(const float* first) { return *reinterpret_cast<const Quad*>(first); }

/// One thread's part of a job, as PortableBackend defines it.
///
/// A thread computes a tile of a product, 1, 4 or 8 rows by a quad, in registers. Each sum is made
/// by one thread in the portable order, so no result depends on the tile or the block's size.
/// Neighbouring threads take neighbouring quads: they read one row of the right matrix together,
/// and the same values of the left.
template <class Block>
class BlockWorker {
 public:
  template <class Function>
  POISE_BLOCK static void for_each(int rows, const Function& function) {
    POISE_UNROLL(1)
    for (int row = Block::rank(); row < rows; row += Block::size()) function(row);
    Block::barrier();
  }

  POISE_BLOCK static void sync() { Block::barrier(); }

  POISE_BLOCK_CALL static void dense(Matrix in, Matrix weights, const float* bias,
                                     Activation activation, Matrix out) {
    multiply_rows(in, weights, out, [&](int row, int column, Quad sums) {
      const Quad biases = quad_at(bias + column);
      for (int j = 0; j < 4; ++j) sums.at[j] += biases.at[j];
      quad_at(out[row] + column) = activation == Activation::kRelu
                                       ? activated(Activation::kRelu, sums)
                                       : activated_out_of_line(activation, sums);
    });
  }

  POISE_BLOCK_CALL static void head(Matrix in, Matrix weights, const float* bias, Matrix out) {
    for_each(out.rows * out.columns, [&](int item) {
      const int row = item / out.columns;
      const int action = item % out.columns;
      float sum = 0;
      int i = 0;
      POISE_UNROLL(4)
      for (; i + 4 <= in.columns; i += 4) {
        const Quad left = quad_at(in[row] + i);
        const Quad right = quad_at(weights[action] + i);
        for (int j = 0; j < 4; ++j) sum = Block::multiply_add(left.at[j], right.at[j], sum);
      }
      POISE_UNROLL(1)
      for (; i < in.columns; ++i) sum = Block::multiply_add(in[row][i], weights[action][i], sum);
      out[row][action] = sum + bias[action];
    });
  }

  POISE_BLOCK_CALL static void propagate(Matrix errors, Matrix weights, Matrix activated,
                                         Activation activation, Matrix out) {
    multiply_rows(errors, weights, out, [&](int row, int column, Quad sums) {
      const Quad values = quad_at(activated[row] + column);
      for (int j = 0; j < 4; ++j) sums.at[j] *= activation_slope(activation, values.at[j]);
      quad_at(out[row] + column) = sums;
    });
  }

  /// No barrier follows a descent, and most have few tiles. So each starts at the warp after the
  /// last one's end, and they run side by side.
  POISE_BLOCK void descend(const Matrix& left, const Matrix& right, const OptimizerStep& step,
                           const Matrix& weights, const Matrix& transposed) {
    constexpr int kWarp = 32;
    const int tiles = descend_from(place_, left, right, step, weights, transposed);
    const int taken = (tiles + kWarp - 1) / kWarp * kWarp % Block::size();
    place_ = (place_ + Block::size() - taken) % Block::size();
  }

 private:
  template <int kRows>
  using Tile = std::array<Quad, kRows>;

  POISE_BLOCK static Quad activated(Activation activation, Quad sums) {
    for (float& sum : sums.at) sum = activate(activation, sum);
    return sums;
  }

  /// Inlined for each row of each kind of tile, the exponentials would crowd the code's cache.
  POISE_BLOCK_CALL static Quad activated_out_of_line(Activation activation, Quad sums) {
    return activated(activation, sums);
  }

  POISE_BLOCK static void accumulate(float factor, const Quad& right, Quad& sums) {
    for (int j = 0; j < 4; ++j) sums.at[j] = Block::multiply_add(factor, right.at[j], sums.at[j]);
  }

  /// Calls compute(sums, row, column), with zero sums, for this thread's tiles of `out`. They are
  /// the smallest of which no thread needs two, if there are such. Returns how many all have.
  template <class Compute>
  POISE_BLOCK static int share_tiles(int place, const Matrix& out, const Compute& compute) {
    const int across = (out.columns + 3) / 4;
    const auto tiles = [&](int height) { return (out.rows + height - 1) / height * across; };
    const auto share = [&](auto height) {
      for (int tile = place; tile < tiles(height); tile += Block::size()) {
        compute(Tile<height>{}, tile / across * height, tile % across * 4);
      }
      return tiles(height);
    };
    if (out.rows < 4 || tiles(1) <= Block::size()) return share(std::integral_constant<int, 1>{});
    if (out.rows < 8 || tiles(4) <= Block::size()) return share(std::integral_constant<int, 4>{});
    return share(std::integral_constant<int, 8>{});
  }

  /// Calls finish(row, column, sums) for each quad of the product, which has the shape of `out`.
  template <class Finish>
  POISE_BLOCK static void multiply_rows(const Matrix& left, const Matrix& right, const Matrix& out,
                                        const Finish& finish) {
    share_tiles(Block::rank(), out, [&](auto sums, int row, int column) {
      constexpr int kRows = sizeof sums / sizeof(Quad);
      // A tile that overhangs the last row computes that row again, and drops the result.
      const float* lefts[kRows];
      POISE_UNROLL()
      for (int r = 0; r < kRows; ++r) lefts[r] = left[row + r < out.rows ? row + r : out.rows - 1];

      const float* strip = right.data + column;
      int k = 0;
      POISE_UNROLL((kRows == 8 ? 1 : 2))
      for (; k + 4 <= right.rows; k += 4) {
        Tile<4> rights;
        for (int i = 0; i < 4; ++i, strip += right.stride) rights[i] = quad_at(strip);
        POISE_UNROLL()
        for (int r = 0; r < kRows; ++r) {
          const Quad factors = quad_at(lefts[r] + k);
          for (int i = 0; i < 4; ++i) accumulate(factors.at[i], rights[i], sums[r]);
        }
      }
      POISE_UNROLL(1)
      for (; k < right.rows; ++k, strip += right.stride) {
        const Quad values = quad_at(strip);
        POISE_UNROLL()
        for (int r = 0; r < kRows; ++r) accumulate(lefts[r][k], values, sums[r]);
      }

      POISE_UNROLL()
      for (int r = 0; r < kRows; ++r) {
        if (row + r < out.rows) finish(row + r, column, sums[r]);
      }
    });
    Block::barrier();
  }

  /// Steps four weights and their moments in registers, and returns the new weights.
  POISE_BLOCK static Quad step_quad(OptimizerStep step, float* weights, const Quad& gradients) {
    Quad values = quad_at(weights);
    Quad means{};
    Quad squares{};
    float* const mean = step.adaptive ? weights + step.to_mean : nullptr;
    float* const square = step.adaptive ? weights + step.to_square : nullptr;
    if (step.adaptive) {
      means = quad_at(mean);
      squares = quad_at(square);
    }
    step.to_mean = 1;
    step.to_square = 2;
    for (int j = 0; j < 4; ++j) {
      float parameter[] = {values.at[j], means.at[j], squares.at[j]};
      step.apply(parameter, gradients.at[j]);
      values.at[j] = parameter[0];
      means.at[j] = parameter[1];
      squares.at[j] = parameter[2];
    }
    if (step.adaptive) {
      quad_at(mean) = means;
      quad_at(square) = squares;
    }
    return quad_at(weights) = values;
  }

  POISE_BLOCK_CALL static int descend_from(int place, Matrix left, Matrix right, OptimizerStep step,
                                           Matrix weights, Matrix transposed) {
    return share_tiles(place, weights, [&](auto sums, int row, int column) {
      constexpr int kRows = sizeof sums / sizeof(Quad);
      // A tile that overhangs the last row reads the left matrix's padding, and sums to zero.
      const float* factors = left.data + row;
      const float* strip = right.data + column;
      POISE_UNROLL(4)
      for (int k = 0; k < right.rows; ++k, factors += left.stride, strip += right.stride) {
        const Quad values = quad_at(strip);
        if constexpr (kRows == 1) accumulate(*factors, values, sums[0]);
        POISE_UNROLL()
        for (int r = 0; r + 4 <= kRows; r += 4) {
          const Quad four = quad_at(factors + r);
          for (int i = 0; i < 4; ++i) accumulate(four.at[i], values, sums[r + i]);
        }
      }

      POISE_UNROLL()
      for (int r = 0; r < kRows; ++r) {
        sums[r] =
            row + r < weights.rows ? step_quad(step, weights[row + r] + column, sums[r]) : Quad{};
      }
      if (transposed.data == nullptr) return;
      POISE_UNROLL()
      for (int j = 0; j < 4; ++j) {
        if (column + j >= weights.columns) break;
        float* const to = transposed[column + j] + row;
        if constexpr (kRows == 1) *to = sums[0].at[j];
        POISE_UNROLL()
        for (int r = 0; r + 4 <= kRows; r += 4) {
          quad_at(to + r) = {sums[r].at[j], sums[r + 1].at[j], sums[r + 2].at[j],
                             sums[r + 3].at[j]};
        }
      }
    });
  }

  /// This thread's first tile in the next descent.
  int place_ = Block::rank();
};

}  // namespace poise::gpu
