// Writes the C that goes from a policy's inputs to its action.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <type_traits>

#include "deploy/c/writer.hpp"

namespace poise::deploy::c {
namespace {

template <class Flat>
constexpr bool kIsInteger = std::is_same_v<Flat, IntegerPolicy>;

constexpr std::string_view kInput = R"(
/* A reading beyond its limits counts as the limit. */
static $sum @input(const $sum *inputs, int i) {
  $sum x = inputs[i];
  if (x < @low[i]) x = @low[i];
  if (x > @high[i]) x = @high[i];
  return $scaled;
}
)";

constexpr std::string_view kTable = R"(
/* Each tiling is a grid of buckets, shifted against the others. An action's value is the sum of
 * one entry from each. */
static int @decide(const $sum *inputs) {
  uint32_t steps[$inputs], rows[$tilings], tiling;
  $sum best = 0;
  int i, action = 0;
  for (i = 0; i < $inputs; ++i) {
    const int32_t step = (int32_t)@input(inputs, i);
    steps[i] = (uint32_t)(step < @steps[i] ? step : @steps[i] - 1);
  }
  for (tiling = 0; tiling < $tilings; ++tiling) {
    uint32_t row = tiling;
    for (i = 0; i < $inputs; ++i) {
      row += (steps[i] + tiling * (uint32_t)(2 * i + 1) % $tilings) / $tilings * @strides[i];
    }
    rows[tiling] = row;
  }
  for (i = 0; i < $columns; ++i) {
    $sum sum = 0;
    for (tiling = 0; tiling < $tilings; ++tiling) {
      const uint32_t at = rows[tiling] * $columns + (uint32_t)i;
      sum += $entry;
    }
$finish  }
  return action;
}
)";

constexpr std::string_view kDecay = R"(
/* e to the power of -size, for a size from 0 up. */
static float @decay(float size) {
  union { uint32_t bits; float value; } power;
  const float x = size < 87 ? size : 87;
  const int32_t halvings = (int32_t)(x * 1.44269504f + 0.5f);
  const float r = ((float)halvings * 0.693359375f - x) - (float)halvings * 2.12194440e-4f;
  const float tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
  power.bits = (uint32_t)(127 - halvings) << 23;
  return (1 + r * (1 + r * (0.5f + r * (1.0f / 6 + r * tail)))) * power.value;
}
)";

constexpr std::string_view kBend = R"(
/* The height of a curve of $pieces straight pieces, each 2^shift long. */
static int32_t @bend(const int16_t *curve, int shift, int32_t size) {
  const int32_t last = ((int32_t)$pieces << shift) - 1;
  const int32_t along = size < last ? size : last;
  const int16_t *piece = curve + (along >> shift);
  return piece[0] + ((piece[1] - piece[0]) * (along & (((int32_t)1 << shift) - 1)) >> shift);
}
)";

constexpr std::string_view kNetworkStart = R"(
/* A level lists only its units that are not 0, so the rest cost the next layer nothing. */
typedef struct {
  $value value;
  uint16_t index;
} @unit;

static int @decide(const $sum *inputs) {
  @unit level0[$even]$odd;
  @unit *end = level0;
  $sum sums[$widest], best = 0;
  int unit, action = 0;
  for (unit = 0; unit < $inputs; ++unit, ++end) {
    end->value = ($value)@input(inputs, unit);
    end->index = (uint16_t)unit;
  }
)";

// A strip's sums stay in registers, so each input is loaded once for all of them.
constexpr std::string_view kLayer =
    R"(  { /* Layer $layer: $outputs outputs, in strips of $strip. */
    const @unit *const last = end;
    const $weight *strip = @weights$layer;$restart
    for (unit = 0; unit < $outputs; strip += $length) {
      const @unit *from;
      $sum $zeros;
      int i;
      for (from = level$in; from != last; ++from) {
        const $sum x = from->value;
$products      }
$stores      for (i = 0; i < $strip && unit < $outputs; ++i, ++unit) {
        $sum sum = sums[i] + @bias$layer[unit];
$finish      }
    }
  }
)";

constexpr std::string_view kKeepUnit = R"(        if ($dead) continue;
        end->value = ($value)($activated);
        end++->index = (uint16_t)unit;
)";

/// Keeps the best action so far. An integer policy's sums are the others' leads over action 0.
template <class Flat>
std::string keep_best(std::string_view index, int indent) {
  return fmt::format("{0}if ({1}sum > best) {{\n{0}  best = sum;\n{0}  action = {2}{3};\n{0}}}\n",
                     std::string(indent, ' '),
                     kIsInteger<Flat> ? "" : fmt::format("{} == 0 || ", index), index,
                     kIsInteger<Flat> ? " + 1" : "");
}

/// With eight sums, a Cortex-M3 or M4 has just enough registers.
constexpr int kWidestStrip = 8;

template <class Flat>
void write_input(Writer& writer, const Flat& policy) {
  const std::string type = writer.filled("$sum");
  writer.array(type, 4, "low", policy.low);
  writer.array(type, 4, "high", policy.high);
  writer.array(type, 4, "origin", policy.origin);
  std::string scaled = "x - @origin[i]";
  if (!kIsInteger<Flat> || policy.is_table()) {
    writer.array(type, 4, "scale", policy.scale);
    scaled = "(" + scaled + ") * @scale[i]";
    if constexpr (kIsInteger<Flat>) scaled += " >> " + literal(policy.scale_shift);
  }
  writer.set("scaled", writer.filled(scaled));
  writer.write(kInput);
}

template <class Flat>
void write_table(Writer& writer, const Flat& policy, int bits) {
  writer.array("int32_t", 4, "steps", policy.layout.steps);
  writer.array("uint32_t", 4, "strides", policy.layout.strides);
  writer.weights("table", policy.table, bits);
  writer.set("columns", policy.columns);
  writer.set("tilings", policy.layout.tilings);
  writer.set("entry",
             writer.filled(bits == 1 ? "@table[at / 8] >> at % 8 & 1 ? 1 : -1" : "@table[at]"));
  writer.set("finish", keep_best<Flat>("i", 4));
  writer.write(kTable);
  writer.scratch_bytes += 4 * (policy.inputs + policy.layout.tilings);
  writer.code_bytes += 260;
}

/// Sets $weight, $length, $zeros, $products and $stores.
template <class Layer>
void write_strips(Writer& writer, const Layer& layer, int bits, int strip,
                  const std::string& name) {
  // Each strip starts on a whole byte.
  const int length = bits == 1 ? (layer.inputs * strip + 7) / 8 * 8 : layer.inputs * strip;
  decltype(layer.weights) strips(static_cast<std::size_t>(length) *
                                 ((layer.outputs + strip - 1) / strip));
  for (int out = 0; out < layer.outputs; ++out) {
    for (int in = 0; in < layer.inputs; ++in) {
      strips[out / strip * length + in * strip + out % strip] =
          layer.weights[out * layer.inputs + in];
    }
  }
  writer.set("weight", writer.weights(name, strips, bits));
  writer.set("length", bits == 1 ? length / 8 : length);

  // A bit stands for -1 or 1, so a sum is twice that of the set bits' inputs, less that of all.
  std::string zeros = bits == 1 ? "all = 0" : "";
  std::string products = writer.filled(
      bits == 1 ? "        const uint32_t bit = (uint32_t)from->index * $strip;\n"
                  "        const int w = strip[bit / 8] >> bit % 8;\n        all += x;\n"
                : "        const $weight *w = strip + (uint32_t)from->index * $strip;\n");
  std::string stores;
  for (int i = 0; i < strip; ++i) {
    zeros += fmt::format("{}s{} = 0", zeros.empty() ? "" : ", ", i);
    products += bits == 1 ? fmt::format("        if (w & {}) s{} += x;\n", 1 << i, i)
                          : fmt::format("        s{0} += x * w[{0}];\n", i);
    stores += fmt::format("      sums[{0}] = s{0}{1};\n", i, bits == 1 ? " * 2 - all" : "");
  }
  writer.set("zeros", zeros);
  writer.set("products", products);
  writer.set("stores", stores);
}

std::string activation_code(Writer& /*writer*/, const FloatLayer& /*layer*/,
                            Activation activation) {
  if (activation == Activation::kRelu) return "sum";
  if (activation == Activation::kElu) return "sum < 0 ? @decay(-sum) - 1 : sum";
  return "sum < 0 ? 1 - 2 / (@decay(-2 * sum) + 1) : 2 / (@decay(2 * sum) + 1) - 1";
}

std::string activation_code(Writer& writer, const IntegerLayer& layer, Activation activation) {
  std::string straight =
      fmt::format("sum >> {0} < {1} ? sum >> {0} : {1}", layer.shift, kMaxActivation);
  if (activation == Activation::kRelu) return straight;
  writer.array("int16_t", 2, writer.filled("curve$layer"), layer.curve);
  const auto bent = [&](const char* size) {
    return fmt::format("@bend(@curve$layer, {}, {} >> {})", layer.curve_shift, size, layer.shift);
  };
  return fmt::format("sum < 0 ? -{} : {}", bent("-sum"),
                     activation == Activation::kElu ? straight : bent("sum"));
}

template <class Flat>
void write_network(Writer& writer, const Flat& policy) {
  const int depth = static_cast<int>(policy.layers.size()) - 1;
  const bool relu = policy.activation == Activation::kRelu;
  if (depth > 0 && !relu) {
    writer.set("pieces", kCurvePieces);
    writer.write(kIsInteger<Flat> ? kBend : kDecay);
    writer.code_bytes += (kIsInteger<Flat> ? 60 : 200) + 70 * depth;
  }

  std::array<int, 2> levels{};
  int widest = 0;
  for (int i = 0; i <= depth; ++i) {
    levels[i % 2] = std::max(levels[i % 2], policy.layers[i].inputs);
    widest = std::max(widest, std::min(policy.layers[i].outputs, kWidestStrip));
  }
  widest = static_cast<int>(std::bit_ceil(static_cast<unsigned>(widest)));
  writer.set("value", kIsInteger<Flat> ? "int16_t" : "float");
  writer.set("even", levels[0]);
  writer.set("odd", depth > 0 ? fmt::format(", level1[{}]", levels[1]) : "");
  writer.set("widest", widest);
  writer.write(kNetworkStart);
  writer.scratch_bytes += (levels[0] + levels[1]) * (kIsInteger<Flat> ? 4 : 8) + 4 * widest;
  writer.code_bytes += 110;

  for (int i = 0; i <= depth; ++i) {
    const auto& layer = policy.layers[i];
    int bits = 32;
    if constexpr (kIsInteger<Flat>) bits = layer.bits;
    const int strips = (layer.outputs + kWidestStrip - 1) / kWidestStrip;
    auto strip = static_cast<unsigned>((layer.outputs + strips - 1) / strips);
    if (bits == 1) strip = std::bit_ceil(strip);
    writer.set("layer", i);
    writer.set("in", i % 2);
    writer.set("outputs", layer.outputs);
    writer.set("strip", strip);
    write_strips(writer, layer, bits, static_cast<int>(strip), "weights" + literal(i));
    writer.array(writer.filled("$sum"), 4, "bias" + literal(i), layer.bias);
    if (i < depth) {
      writer.set("restart", fmt::format("\n    end = level{};", 1 - i % 2));
      writer.set("dead", relu ? "sum <= 0" : "sum == 0");
      writer.set("activated", writer.filled(activation_code(writer, layer, policy.activation)));
      writer.set("finish", writer.filled(kKeepUnit));
    } else {
      writer.set("restart", "");
      writer.set("finish", keep_best<Flat>("unit", 8));
    }
    writer.write(kLayer);
    writer.code_bytes += (bits == 1 || bits == 32 ? 110 : 80) + 16 * strip + (strips > 4 ? 24 : 0);
  }
  writer.write("  return action;\n}\n");
}

}  // namespace

void write_decision(Writer& writer, const FloatPolicy& policy) {
  write_input(writer, policy);
  policy.is_table() ? write_table(writer, policy, 32) : write_network(writer, policy);
}

void write_decision(Writer& writer, const IntegerPolicy& policy) {
  write_input(writer, policy);
  policy.is_table() ? write_table(writer, policy, bits_of(policy.precision))
                    : write_network(writer, policy);
}

}  // namespace poise::deploy::c
