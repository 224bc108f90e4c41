#include "deploy/quantise.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace poise::deploy {
namespace {

constexpr int kRangeSamples = 2048;
constexpr float kHeadroom = 2;

float largest_weight(int bits) { return static_cast<float>((1 << (bits - 1)) - 1); }

/// The most fraction bits with which `span` is at most `counts` and `farthest` within 2^29.
int fraction_bits_for(double span, double counts, double farthest) {
  return std::clamp(std::ilogb(std::min(counts / span, 0x1p29 / farthest)), -100, 100);
}

std::int32_t to_fixed(float value, int fraction_bits) {
  return static_cast<std::int32_t>(std::round(std::ldexp(value, fraction_bits)));
}

void scale_table_inputs(IntegerPolicy& policy, std::span<const Range> ranges) {
  const auto most_steps = static_cast<unsigned>(std::ranges::max(policy.layout.steps));
  policy.scale_shift = 30 - static_cast<int>(std::bit_width(most_steps));
  for (int i = 0; i < policy.inputs; ++i) {
    const Range range = ranges[i];
    const int bits = fraction_bits_for(range.width(), 0x1p15, std::max(-range.low, range.high));
    policy.fraction_bits[i] = bits;
    policy.origin[i] = policy.low[i] = to_fixed(range.low, bits);
    policy.high[i] = to_fixed(range.high, bits);
    // Rounded up, so that a reading just on a bucket's edge is in the same bucket as with floats.
    const std::int64_t span = std::max(policy.high[i] - policy.low[i], 1);
    policy.scale[i] = static_cast<std::int32_t>(
        ((std::int64_t{policy.layout.steps[i]} << policy.scale_shift) + span - 1) / span);
  }
}

void scale_network_inputs(IntegerPolicy& policy, std::span<const Range> ranges,
                          const Lessons& lessons) {
  for (int i = 0; i < policy.inputs; ++i) {
    const float middle = ranges[i].middle();
    float reach = ranges[i].width() / 2;
    for (int lesson = 0; lesson < lessons.size(); ++lesson) {
      reach = std::max(reach, std::abs(lessons.inputs(lesson)[i] - middle));
    }
    const int bits = fraction_bits_for(kHeadroom * reach, kMaxActivation, std::abs(middle) + reach);
    policy.fraction_bits[i] = bits;
    policy.origin[i] = to_fixed(middle, bits);
    policy.low[i] = policy.origin[i] - kMaxActivation;
    policy.high[i] = policy.origin[i] + kMaxActivation;
    policy.scale[i] = 1;
  }
}

/// The part of a float layer that has an integer twin, with what one count of each input is worth.
struct LayerView {
  float* weights;
  const float* bias;
  const std::vector<float>& units;
};

/// What one count of each output's sum is worth: the least with which its weights fit their bits,
/// and no inputs can overflow it.
std::vector<float> choose_steps(const LayerView& from, const IntegerLayer& to, bool each_its_own) {
  // The rest of 2^31 allows for rounding the widest layer's weights.
  constexpr float kLargestSum = 0.9F * 0x1p31F;
  std::vector<float> steps(to.outputs);
  float layer_total = 0;
  for (int out = 0; out < to.outputs; ++out) {
    float largest = 0;
    float total = 0;
    for (int in = 0; in < to.inputs; ++in) {
      const float size = std::abs(from.weights[out * to.inputs + in] * from.units[in]);
      largest = std::max(largest, size);
      total += size;
    }
    layer_total += total;
    steps[out] = std::max({to.bits == 1 ? 0 : largest / largest_weight(to.bits), 1e-12F,
                           (total * kMaxActivation + std::abs(from.bias[out])) / kLargestSum});
  }
  float shared = std::ranges::max(steps);
  if (to.bits == 1) shared = std::max(shared, layer_total / static_cast<float>(to.weights.size()));
  // A unit with a far finer step would have the largest sums, and crowd out the others' bits.
  for (float& step : steps) step = each_its_own ? std::max(step, shared / 16) : shared;
  return steps;
}

void round_layer(const LayerView& from, const std::vector<float>& steps, IntegerLayer& to) {
  for (int out = 0; out < to.outputs; ++out) {
    for (int in = 0, at = out * to.inputs; in < to.inputs; ++in, ++at) {
      const float worth = steps[out] / from.units[in];
      to.weights[at] = static_cast<std::int16_t>(nearest_weight(from.weights[at] / worth, to.bits));
      from.weights[at] = std::isfinite(worth) ? worth * static_cast<float>(to.weights[at]) : 0;
    }
    to.bias[out] = static_cast<std::int32_t>(std::round(from.bias[out] / steps[out]));
  }
}

/// `unit` is what one count of the layer's output is worth.
void draw_curve(IntegerLayer& layer, Activation activation, float unit) {
  // ELU and tanh are level by here.
  constexpr float kFarEnd = 6;
  while (std::ldexp(unit * kCurvePieces, layer.curve_shift) < kFarEnd) ++layer.curve_shift;
  for (int knot = 1; knot <= kCurvePieces; ++knot) {
    const float size = -activate(activation, -unit * static_cast<float>(knot << layer.curve_shift));
    layer.curve[knot] =
        std::max(layer.curve[knot - 1], static_cast<std::int16_t>(math::round(size / unit)));
  }
}

/// Gives a hidden layer the least shift that leaves headroom over what `level` makes it reach,
/// and replaces `level` by its outputs. Its rows are padded.
void choose_shift(IntegerLayer& layer, Activation activation, float step,
                  std::vector<std::int16_t>& level) {
  const Kernels& kernels = best_kernels();
  const PairedLayer paired(layer.weights, layer.bias);
  const std::size_t samples = level.size() / padded(layer.inputs);
  std::vector<std::int32_t> sums(samples * paired.outputs);
  for (std::size_t row = 0; row < samples; ++row) {
    kernels.add_up(paired, &level[row * padded(layer.inputs)], &sums[row * paired.outputs]);
  }
  float reach = activation == Activation::kTanh ? 0 : static_cast<float>(std::ranges::max(sums));
  if (activation != Activation::kRelu) reach = std::max(reach, 1 / step);
  while (std::ldexp(kHeadroom * reach, -layer.shift) > kMaxActivation) ++layer.shift;
  if (activation != Activation::kRelu) draw_curve(layer, activation, std::ldexp(step, layer.shift));

  level.resize(sums.size());
  for (std::size_t row = 0; row < samples; ++row) {
    layer.activate(kernels, activation, &sums[row * paired.outputs], &level[row * paired.outputs]);
  }
}

}  // namespace

int nearest_weight(float steps, int bits) {
  if (bits == 1) return steps > 0 ? 1 : -1;
  const float limit = largest_weight(bits);
  return static_cast<int>(math::round(math::clamp(steps, -limit, limit)));
}

Quantiser::Quantiser(const Config& config, Precision precision, const Lessons& lessons)
    : blank_(config, precision) {
  const OwnedTask task(config);
  const std::span<const Range> ranges = (*task).observations;
  if (blank_.is_table()) {
    scale_table_inputs(blank_, ranges);
    return;
  }
  scale_network_inputs(blank_, ranges, lessons);
  const std::vector<float> met = lessons.sample(kRangeSamples / 2);
  Random random;
  for (int row = 0; row < kRangeSamples; ++row) {
    for (int i = 0; i < blank_.inputs; ++i) {
      const float reading =
          row % 2 == 0 ? ranges[i].draw(random) : met[row / 2 * blank_.inputs + i];
      samples_.push_back(static_cast<std::int16_t>(blank_.input(i, reading)));
    }
    samples_.resize(padded(static_cast<int>(samples_.size())));
  }
}

IntegerPolicy Quantiser::round_network(FloatPolicy& network, int samples) const {
  IntegerPolicy policy = blank_;
  policy.allocate();
  make_leads(network.layers.back());
  std::vector<std::int16_t> level(samples_.begin(),
                                  samples_.begin() + samples * padded(policy.inputs));
  std::vector<float> units(policy.inputs);
  for (int i = 0; i < policy.inputs; ++i) {
    units[i] = std::ldexp(network.scale[i], -policy.fraction_bits[i]);
  }
  for (std::size_t index = 0; index < policy.layers.size(); ++index) {
    FloatLayer& from = network.layers[index];
    IntegerLayer& to = policy.layers[index];
    const int omitted = from.outputs - to.outputs;
    const LayerView view{&from.weights[omitted * from.inputs], &from.bias[omitted], units};
    const bool hidden = index + 1 < policy.layers.size();
    // ReLU passes any factor on, so the next layer's weights can undo each unit's own.
    const bool each_its_own =
        hidden && policy.activation == Activation::kRelu && policy.precision != Precision::kBinary;
    const std::vector<float> steps = choose_steps(view, to, each_its_own);
    round_layer(view, steps, to);
    if (!hidden) break;
    choose_shift(to, policy.activation, steps[0], level);
    units = steps;
    for (float& unit : units) unit = std::ldexp(unit, to.shift);
  }
  return policy;
}

void Quantiser::round(FloatPolicy& network) const {
  // The next layer's weights undo a shift, so a rough one serves.
  round_network(network, 8);
}

float Quantiser::table_step(const FloatPolicy& table) const {
  float largest = 1e-30F;
  for (std::size_t row = 0; row < table.table.size(); row += table.actions) {
    for (int action = 1; action < table.actions; ++action) {
      largest = std::max(largest, std::abs(table.table[row + action] - table.table[row]));
    }
  }
  return largest / largest_weight(std::max(bits_of(blank_.precision), 8));
}

IntegerPolicy Quantiser::quantise(FloatPolicy policy) const {
  if (!policy.is_table()) return round_network(policy, kRangeSamples);
  IntegerPolicy result = blank_;
  result.allocate();
  const float step = table_step(policy);
  for (std::int64_t row = 0; row < policy.layout.rows; ++row) {
    const float* values = &policy.table[row * policy.actions];
    const int best = best_action(values, policy.actions);
    for (int action = 1; action < policy.actions; ++action) {
      // A plain grid adds nothing up, so it need only mark the best action, and loses nothing.
      const int mark = action == best ? 1 : -1;
      result.table[row * result.columns + action - 1] = static_cast<std::int16_t>(
          policy.layout.tilings == 1
              ? mark
              : nearest_weight((values[action] - values[0]) / step, bits_of(result.precision)));
    }
  }
  return result;
}

}  // namespace poise::deploy
