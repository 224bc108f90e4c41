#include "train/integer_policy.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>

#include "support/error.hpp"

namespace poise {
namespace {

bool within(std::int64_t value, std::int64_t low, std::int64_t high) {
  return low <= value && value <= high;
}

bool fit_in_bits(const std::vector<std::int16_t>& weights, int bits) {
  return std::ranges::all_of(weights, [&](int weight) {
    return bits == 1 ? std::abs(weight) == 1 : std::abs(weight) < 1 << (bits - 1);
  });
}

bool is_sound(const IntegerLayer& layer) {
  for (int out = 0; out < layer.outputs; ++out) {
    std::int64_t worst = std::abs(std::int64_t{layer.bias[out]});
    for (int in = 0; in < layer.inputs; ++in) {
      worst += std::abs(layer.weights[out * layer.inputs + in]) * kMaxActivation;
    }
    if (worst > INT32_MAX) return false;
  }
  return fit_in_bits(layer.weights, layer.bits) && within(layer.shift, 0, 30) &&
         within(layer.curve_shift, 0, 12) && std::ranges::is_sorted(layer.curve) &&
         layer.curve.front() == 0 && layer.curve.back() <= kMaxActivation;
}

/// Whether no reading can overflow a number or leave an array, here or in an export.
bool is_sound(const IntegerPolicy& policy) {
  constexpr std::int64_t kFarthest = 1 << 30;
  for (int i = 0; i < policy.inputs; ++i) {
    if (!within(policy.low[i], -kFarthest, policy.origin[i]) ||
        !within(policy.high[i], policy.origin[i], kFarthest) ||
        !within(policy.fraction_bits[i], -100, 100)) {
      return false;
    }
    const std::int64_t below = std::int64_t{policy.origin[i]} - policy.low[i];
    const std::int64_t above = std::int64_t{policy.high[i]} - policy.origin[i];
    const bool fits = policy.is_table()
                          ? below == 0 && within(above * policy.scale[i], 0, INT32_MAX)
                          : std::max(below, above) <= kMaxActivation && policy.scale[i] == 1;
    if (!fits) return false;
  }
  return within(policy.scale_shift, 0, policy.is_table() ? 30 : 0) &&
         fit_in_bits(policy.table, bits_of(policy.precision)) &&
         std::ranges::all_of(policy.layers, [](const auto& layer) { return is_sound(layer); });
}

}  // namespace

void IntegerLayer::activate(const Kernels& kernels, Activation activation, const std::int32_t* sums,
                            std::int16_t* out) const {
  if (activation != Activation::kTanh) {
    kernels.rectify({sums, static_cast<std::size_t>(padded(outputs))}, shift, kMaxActivation, out);
  }
  if (activation == Activation::kRelu) return;
  for (int i = 0; i < outputs; ++i) {
    const std::int32_t sum = sums[i];
    if (activation == Activation::kElu && sum > 0) continue;
    const int size = std::min(std::abs(sum) >> shift, (kCurvePieces << curve_shift) - 1);
    const int piece = size >> curve_shift;
    const int along = size - (piece << curve_shift);
    const int value = curve[piece] + ((curve[piece + 1] - curve[piece]) * along >> curve_shift);
    out[i] = static_cast<std::int16_t>(sum < 0 ? -value : value);
  }
}

IntegerPolicy::IntegerPolicy(const Config& config, Precision weights)
    : FlatPolicy(config, 1), precision(weights), fraction_bits(inputs) {
  for (IntegerLayer& layer : layers) layer.bits = bits_of(precision);
  // With so few inputs, signs alone would leave each unit a handful of directions to face.
  if (layers.size() > 1) layers[0].bits = std::max(layers[0].bits, 8);
}

IntegerPolicy::IntegerPolicy(const Config& config, const PolicyFile& file)
    : IntegerPolicy(config, file.precision()) {
  const StateLister tensors = std::bind_front(&IntegerPolicy::visit_state, this);
  file.check(tensors, precision);
  allocate();
  file.load(tensors, precision);
  if (!is_sound(*this)) {
    throw InputError("{} is damaged: its integers are out of range", file.origin());
  }
}

std::int32_t IntegerPolicy::input(int i, float reading) const {
  const float fixed = reading * std::bit_cast<float>((127 + fraction_bits[i]) << 23);
  const auto whole = static_cast<std::int32_t>(math::clamp(fixed, -0x1p30F, 0x1p30F));
  return (std::clamp(whole, low[i], high[i]) - origin[i]) * scale[i] >> scale_shift;
}

void IntegerPolicy::locate(const float* readings, std::span<std::int32_t> rows) const {
  const int tilings = layout.tilings;
  const int log_tilings = std::countr_zero(static_cast<unsigned>(tilings));
  for (int t = 0; t < tilings; ++t) rows[t] = t;
  for (int i = 0; i < inputs; ++i) {
    const int step = std::min(input(i, readings[i]), layout.steps[i] - 1);
    for (int t = 0; t < tilings; ++t) {
      rows[t] += ((step + layout.shift(t, i)) >> log_tilings) * layout.strides[i];
    }
  }
}

void IntegerPolicy::visit_state(TensorVisitor& visit) {
  visit({"input", "fraction_bits"}, vector_of(fraction_bits.data(), inputs));
  visit({"input", "low"}, vector_of(low.data(), inputs));
  visit({"input", "high"}, vector_of(high.data(), inputs));
  visit({"input", "origin"}, vector_of(origin.data(), inputs));
  visit({"input", "scale"}, vector_of(scale.data(), inputs));
  visit({"input", "scale_shift"}, scalar_of(scale_shift));
  if (is_table()) visit({"table", "leads"}, matrix_of(table.data(), layout.rows, columns, columns));
  visit_layers(visit);
  for (int i = 0; i + 1 < static_cast<int>(layers.size()); ++i) {
    visit({"layers", "shift", i}, scalar_of(layers[i].shift));
    if (activation == Activation::kRelu) continue;
    visit({"layers", "curve_shift", i}, scalar_of(layers[i].curve_shift));
    visit({"layers", "curve", i}, vector_of(layers[i].curve.data(), layers[i].curve.size()));
  }
}

}  // namespace poise
