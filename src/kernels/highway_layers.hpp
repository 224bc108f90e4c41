// The layer kernels, each a product with its bias, activation, slope or optimiser fused into the
// stores. Included like highway_product.hpp.

/// e^x - 1 for x up to 88, within 2e-7 of e^x's size. It is exactly 0 at 0, which keeps padding 0.
HWY_INLINE Vector exp_minus_one(Vector x) {
  const auto constant = [](float value) HWY_ATTR { return hn::Set(kFloats, value); };
  const hn::RebindToSigned<Floats> integers;
  const Vector bounded = hn::Max(x, constant(-18));
  // Adding this rounds to a whole number of doublings, and leaves its biased exponent in the low
  // bits.
  const Vector rounder = constant(0x1.8p23F + 127);
  const Vector rounded = hn::MulAdd(bounded, constant(1 / math::kLn2), rounder);
  const Vector r = hn::NegMulAdd(hn::Sub(rounded, rounder), constant(math::kLn2), bounded);
  Vector series = hn::MulAdd(r, constant(8.3125249e-3F), constant(4.1890113e-2F));
  series = hn::MulAdd(r, series, constant(1.6667114e-1F));
  series = hn::MulAdd(r, series, constant(4.9999232e-1F));
  series = hn::MulAdd(r, series, constant(1));
  series = hn::MulAdd(r, series, constant(1));
  const Vector power = hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(integers, rounded)));
  return hn::MulSub(series, power, constant(1));
}

template <Activation kActivation>
HWY_INLINE Vector activated(Vector x) {
  const Vector zero = hn::Zero(kFloats);
  if constexpr (kActivation == Activation::kRelu) {
    return hn::Max(x, zero);
  } else if constexpr (kActivation == Activation::kElu) {
    return hn::IfThenElse(hn::Gt(x, zero), x, exp_minus_one(x));
  } else {
    const Vector grown = exp_minus_one(hn::Min(hn::Add(x, x), hn::Set(kFloats, 20)));
    return hn::Div(grown, hn::Add(grown, hn::Set(kFloats, 2)));
  }
}

/// Calls `function` with the activation as a constant.
template <class Function>
HWY_INLINE void with_activation(Activation activation, const Function& function) {
  using enum Activation;
  if (activation == kRelu) function(std::integral_constant<Activation, kRelu>{});
  if (activation == kElu) function(std::integral_constant<Activation, kElu>{});
  if (activation == kTanh) function(std::integral_constant<Activation, kTanh>{});
}

struct StartAtZero {
  static HWY_INLINE Vector start(int /*column*/) { return hn::Zero(kFloats); }
};

template <Activation kActivation>
struct DenseEnds {
  static constexpr Listed kListed = Listed::kNothing;
  const float* bias;
  float* out;
  std::ptrdiff_t stride;

  HWY_INLINE Vector start(int column) const { return hn::Load(kFloats, bias + column); }
  HWY_INLINE DenseEnds at(int row, int column) const { return {bias, out + row * stride + column}; }
  HWY_INLINE void finish(int column, Vector sum) const {
    hn::Store(activated<kActivation>(sum), kFloats, out + column);
  }
};

void dense(const Matrix& in, const Matrix& weights, const float* bias, Activation activation,
           const Matrix& out) {
  const Product product{in.data, in.stride, 1, weights};
  with_activation(activation, [&](auto kind) HWY_ATTR {
    multiply(product, out.rows, DenseEnds<kind>{bias, out.data, out.stride});
  });
}

/// The sums of neighbouring lanes: those of `low`, then those of `high`.
HWY_INLINE Vector pair_sums(Vector low, Vector high) {
  return hn::Add(hn::ConcatEven(kFloats, high, low), hn::ConcatOdd(kFloats, high, low));
}

/// Takes four rows and two outputs at a time, repeating the last where there are fewer, so that
/// their dot products share loads and the sums across lanes.
void head(const Matrix& in, const Matrix& weights, const float* bias, const Matrix& out) {
  for (int action = 0; action < out.columns; action += 2) {
    const int actions[] = {action, std::min(action + 1, out.columns - 1)};
    for (int row = 0; row < out.rows; row += 4) {
      int rows[4];
      Vector sums[2][4];
      for (int r = 0; r < 4; ++r) {
        rows[r] = std::min(row + r, out.rows - 1);
        sums[0][r] = sums[1][r] = hn::Zero(kFloats);
      }
      for (int i = 0; i < in.columns; i += kLanes) {
        for (int r = 0; r < 4; ++r) {
          const Vector inputs = hn::Load(kFloats, in[rows[r]] + i);
          for (int a = 0; a < 2; ++a) {
            sums[a][r] = hn::MulAdd(inputs, hn::Load(kFloats, weights[actions[a]] + i), sums[a][r]);
          }
        }
      }
      for (int a = 0; a < 2; ++a) {
        Vector totals =
            pair_sums(pair_sums(sums[a][0], sums[a][1]), pair_sums(sums[a][2], sums[a][3]));
        for (int lanes = kLanes; lanes > 4; lanes /= 2) totals = pair_sums(totals, totals);
        HWY_ALIGN float values[kLanes];
        hn::Store(hn::Add(totals, hn::Set(kFloats, bias[actions[a]])), kFloats, values);
        for (int r = 0; r < 4; ++r) out[rows[r]][actions[a]] = values[r];
      }
    }
  }
}

/// `activated` and `out` have the same stride, being matrices of the same width.
template <Activation kActivation>
struct PropagateEnds : StartAtZero {
  static constexpr Listed kListed = Listed::kDepths;
  const float* activated;
  float* out;
  std::ptrdiff_t stride;

  HWY_INLINE PropagateEnds at(int row, int column) const {
    return {{}, activated + row * stride + column, out + row * stride + column};
  }
  HWY_INLINE void finish(int column, Vector sum) const {
    const Vector y = hn::Load(kFloats, activated + column);
    if constexpr (kActivation == Activation::kRelu) {
      sum = hn::IfThenElseZero(hn::Gt(y, hn::Zero(kFloats)), sum);
    } else if constexpr (kActivation == Activation::kElu) {
      sum = hn::MulAdd(sum, hn::Min(y, hn::Zero(kFloats)), sum);
    } else {
      sum = hn::NegMulAdd(sum, hn::Mul(y, y), sum);
    }
    hn::Store(sum, kFloats, out + column);
  }
};

void propagate(const Matrix& errors, const Matrix& weights, const Matrix& activated,
               Activation activation, const Matrix& out) {
  if (out.rows == 0) return;
  std::uint16_t order[kMaxWidth];
  const std::size_t live = std::max(sort_columns(errors, order), 1);
  const Product product{errors.data, errors.stride, 1, weights, {order, live}};
  with_activation(activation, [&](auto kind) HWY_ATTR {
    multiply(product, out.rows, PropagateEnds<kind>{{}, activated.data, out.data, out.stride});
  });
}

/// mean / (sqrt(square) + epsilon). AVX-512 estimates both steps to 14 bits, which is far finer
/// than a gradient's own noise and several times faster. Other estimates are too coarse.
HWY_INLINE Vector normalised(Vector mean, Vector square, Vector epsilon) {
  if constexpr (kLanes == 16) {
    const Vector inverse_root =
        hn::ApproximateReciprocalSqrt(hn::Max(square, hn::Set(kFloats, 1e-37F)));
    return hn::Mul(mean, hn::ApproximateReciprocal(hn::MulAdd(square, inverse_root, epsilon)));
  } else {
    return hn::Div(mean, hn::Add(hn::Sqrt(square), epsilon));
  }
}

template <bool kAdaptive>
struct DescendEnds : StartAtZero {
  static constexpr Listed kListed = Listed::kRows;
  OptimizerStep step;
  float* weights;
  std::ptrdiff_t stride;

  HWY_INLINE DescendEnds at(int row, int column) const {
    return {{}, step, weights + row * stride + column};
  }
  HWY_INLINE void finish(int column, Vector gradient) const {
    float* const weight = weights + column;
    if constexpr (kAdaptive) {
      const auto blend = [](float* moment, float keep, Vector share, Vector sample) HWY_ATTR {
        const Vector kept = hn::Mul(hn::Set(kFloats, keep), hn::Load(kFloats, moment));
        const Vector blended = hn::MulAdd(share, sample, kept);
        hn::Store(blended, kFloats, moment);
        return blended;
      };
      const Vector mean =
          blend(weight + step.to_mean, step.beta1, hn::Set(kFloats, 1 - step.beta1), gradient);
      const Vector square = blend(weight + step.to_square, step.beta2,
                                  hn::Set(kFloats, 1 - step.beta2), hn::Mul(gradient, gradient));
      gradient = normalised(mean, square, hn::Set(kFloats, step.epsilon));
    }
    hn::Store(hn::NegMulAdd(hn::Set(kFloats, step.rate), gradient, hn::Load(kFloats, weight)),
              kFloats, weight);
  }
};

/// Mixing pairs of rows, once for each bit of a lane's index, transposes a square block. AVX-512
/// separates even from odd lanes in one instruction, from the lowest bit. The others interleave
/// within 128 bits in one, from the highest.
HWY_INLINE void mix_rows(Vector& first, Vector& second, int bit) {
  const Vector low = first;
  if (kLanes == 16) {
    first = hn::ConcatEven(kFloats, second, low);
    second = hn::ConcatOdd(kFloats, second, low);
  } else if (bit == 4) {
    first = hn::ConcatLowerLower(kFloats, second, low);
    second = hn::ConcatUpperUpper(kFloats, second, low);
  } else {
    first = hn::InterleaveLower(kFloats, low, second);
    second = hn::InterleaveUpper(kFloats, low, second);
  }
}

void transpose(const Matrix from, const Matrix to) {
  for (int row = 0; row < from.rows; row += kLanes) {
    for (int column = 0; column < from.columns; column += kLanes) {
      Vector block[kLanes];
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) block[i] = hn::Load(kFloats, from[row + i] + column);
#pragma GCC unroll 4
      for (int stage = 1; stage < kLanes; stage *= 2) {
        const int bit = kLanes == 16 ? stage : kLanes / 2 / stage;
#pragma GCC unroll 16
        for (int i = 0; i < kLanes; ++i) {
          if ((i & bit) == 0) mix_rows(block[i], block[i + bit], bit);
        }
      }
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) hn::Store(block[i], kFloats, to[column + i] + row);
    }
  }
}

void descend(const Matrix& left, const Matrix& right, const OptimizerStep& step,
             const Matrix& weights, const Matrix& transposed) {
  std::uint16_t order[kMaxWidth];
  int live = weights.rows;
  // Only an inner layer's rows are often idle, and only its left factor is sure to be padded.
  if (transposed.data != nullptr) {
    live = sort_columns({left.data, left.rows, weights.rows, left.stride}, order);
  } else {
    std::iota(order, order + live, 0);
  }
  const auto with = [&](auto ends) HWY_ATTR {
    multiply({left.data, 1, left.stride, right, {order, static_cast<std::size_t>(live)}}, live,
             ends);
    // With no gradient, momentum still moves a weight.
    for (int i = live; i < weights.rows; ++i) {
      const auto row = ends.at(order[i], 0);
      for (int column = 0; column < weights.columns; column += kLanes)
        row.finish(column, hn::Zero(kFloats));
    }
  };
  if (step.adaptive) {
    with(DescendEnds<true>{{}, step, weights.data, weights.stride});
  } else {
    with(DescendEnds<false>{{}, step, weights.data, weights.stride});
  }
  if (transposed.data != nullptr) transpose(weights, transposed);
}
