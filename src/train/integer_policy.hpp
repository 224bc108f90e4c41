#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/kernels.hpp"
#include "train/flat_policy.hpp"
#include "train/policy_file.hpp"

namespace poise {

/// Every input of a layer saturates at this size. With it, no sum can overflow 32 bits.
inline constexpr std::int32_t kMaxActivation = 8191;

/// ELU and tanh are drawn through this many straight pieces.
inline constexpr int kCurvePieces = 64;

struct IntegerLayer : Dense<std::int16_t, std::int32_t> {
  /// Of a weight. With 1, it is -1 or 1.
  int bits = 0;
  /// A hidden unit's sum loses this many bits, towards zero.
  std::int32_t shift = 0;
  /// The size of ELU's or tanh's output, at every 2^curve_shift of the size of its input.
  std::int32_t curve_shift = 0;
  std::array<std::int16_t, kCurvePieces + 1> curve{};

  /// Both rows are padded, as PairedLayer's outputs are.
  void activate(const Kernels& kernels, Activation activation, const std::int32_t* sums,
                std::int16_t* out) const;
};

/// A quantised policy. Its exports must compute what IntegerActor does, bit for bit.
///
/// Only the order of the actions' values matters, so it holds each one's lead over action 0.
struct IntegerPolicy : FlatPolicy<std::int16_t, std::int32_t, IntegerLayer> {
  Precision precision;
  /// A reading counts as its product with 2^fraction_bits, cut towards zero.
  std::vector<std::int32_t> fraction_bits;
  /// A table's scaled inputs lose this many bits. A network's scales are all 1.
  std::int32_t scale_shift = 0;

  /// It has no weights until allocate().
  IntegerPolicy(const Config& config, Precision weights);
  /// Throws InputError if the file does not match `config`, or could overflow.
  IntegerPolicy(const Config& config, const PolicyFile& file);

  /// A reading as input `i`: of the first layer, or as a step along the table's axis.
  [[nodiscard]] std::int32_t input(int i, float reading) const;
  /// The table's row for each tiling.
  void locate(const float* readings, std::span<std::int32_t> rows) const;

  void visit_state(TensorVisitor& visit);
};

}  // namespace poise
