#include "deploy/onnx/model.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "deploy/onnx/graph.hpp"
#include "support/json.hpp"

namespace poise::deploy::onnx {
namespace {

Value axis(Graph& graph, std::int64_t index) { return graph.list(Shape{index}); }

Value between(Graph& graph, const Value& value, const Value& low, const Value& high) {
  return graph.node("Min", {graph.node("Max", {value, low}), high});
}

/// Integer division cuts towards zero.
Value shifted(Graph& graph, const Value& value, int bits) {
  return graph.node("Div", {value, graph.scalar(std::int32_t{1} << bits)});
}

Value weights_of(Graph& graph, const std::vector<float>& values, const Shape& shape,
                 Precision /*precision*/) {
  return graph.constant(values, shape);
}

Value weights_of(Graph& graph, const std::vector<std::int16_t>& values, const Shape& shape,
                 Precision precision) {
  return graph.cast(
      precision == Precision::kInt16
          ? graph.constant(values, shape)
          : graph.constant(std::vector<std::int8_t>(values.begin(), values.end()), shape),
      Type::kInt32);
}

template <class Flat>
Value limited_and_scaled(Graph& graph, const Flat& policy, const Value& readings) {
  const Value limited = between(graph, readings, graph.list(policy.low), graph.list(policy.high));
  const Value centred = graph.node("Sub", {limited, graph.list(policy.origin)});
  return graph.node("Mul", {centred, graph.list(policy.scale)});
}

Value inputs_of(Graph& graph, const FloatPolicy& policy, const Value& readings) {
  return limited_and_scaled(graph, policy, readings);
}

Value inputs_of(Graph& graph, const IntegerPolicy& policy, const Value& readings) {
  std::vector<float> factors(policy.inputs);
  for (int i = 0; i < policy.inputs; ++i) factors[i] = std::ldexp(1.0F, policy.fraction_bits[i]);
  const Value fixed = between(graph, graph.node("Mul", {readings, graph.list(factors)}),
                              graph.scalar(-0x1p30F), graph.scalar(0x1p30F));
  return shifted(graph, limited_and_scaled(graph, policy, graph.cast(fixed, Type::kInt32)),
                 policy.scale_shift);
}

Value activated(Graph& graph, const FloatLayer& /*layer*/, Activation activation,
                const Value& sums) {
  return graph.node(std::array{"Relu", "Elu", "Tanh"}[static_cast<int>(activation)], {sums});
}

Value activated(Graph& graph, const IntegerLayer& layer, Activation activation, const Value& sums) {
  const auto straight = [&] {
    return between(graph, shifted(graph, sums, layer.shift), graph.scalar(0),
                   graph.scalar(kMaxActivation));
  };
  if (activation == Activation::kRelu) return straight();

  const Value size = graph.node("Min", {shifted(graph, graph.node("Abs", {sums}), layer.shift),
                                        graph.scalar((kCurvePieces << layer.curve_shift) - 1)});
  const Value piece = shifted(graph, size, layer.curve_shift);
  const std::vector<std::int32_t> knots(layer.curve.begin(), layer.curve.end());
  const Value curve = graph.list(knots);
  const Value start = graph.node("Gather", {curve, piece});
  const Value end = graph.node("Gather", {curve, graph.node("Add", {piece, graph.scalar(1)})});
  const Value along = graph.node("Mod", {size, graph.scalar(1 << layer.curve_shift)});
  const Value rise = graph.node("Mul", {graph.node("Sub", {end, start}), along});
  const Value height = graph.node("Add", {start, shifted(graph, rise, layer.curve_shift)});
  return graph.node("Where",
                    {graph.node("Less", {sums, graph.scalar(0)}), graph.node("Neg", {height}),
                     activation == Activation::kElu ? straight() : height});
}

template <class Flat>
Value network_values(Graph& graph, const Flat& policy, Precision precision, Value level) {
  for (const auto& layer : policy.layers) {
    const Value weights =
        weights_of(graph, layer.weights, {layer.outputs, layer.inputs}, precision);
    const Value products = graph.node("MatMul", {level, graph.node("Transpose", {weights})});
    level = graph.node("Add", {products, graph.list(layer.bias)});
    if (&layer != &policy.layers.back()) level = activated(graph, layer, policy.activation, level);
  }
  return level;
}

template <class Flat>
Value table_values(Graph& graph, const Flat& policy, Precision precision, const Value& inputs) {
  const TableLayout& layout = policy.layout;
  std::vector<std::int32_t> last = layout.steps;
  std::vector<std::int32_t> shifts;
  for (int i = 0; i < policy.inputs; ++i) {
    --last[i];
    for (int tiling = 0; tiling < layout.tilings; ++tiling)
      shifts.push_back(layout.shift(tiling, i));
  }
  std::vector<std::int32_t> tilings(layout.tilings);
  std::iota(tilings.begin(), tilings.end(), 0);
  const auto sum_rows = [&](const Value& value) {
    return graph.node("ReduceSum", {value, axis(graph, 1)}, {{"keepdims", 0}});
  };

  // From [batch, inputs] through [batch, inputs, tilings] to [batch, tilings, columns].
  const Value steps =
      between(graph, graph.cast(inputs, Type::kInt32), graph.scalar(0), graph.list(last));
  const Value moved = graph.node("Add", {graph.node("Unsqueeze", {steps, axis(graph, 2)}),
                                         graph.constant(shifts, {policy.inputs, layout.tilings})});
  const Value buckets = graph.node("Div", {moved, graph.scalar(layout.tilings)});
  const Value offsets =
      graph.node("Mul", {buckets, graph.constant(layout.strides, {policy.inputs, 1})});
  const Value rows = graph.node("Add", {sum_rows(offsets), graph.list(tilings)});
  const Value table = weights_of(graph, policy.table, {layout.rows, policy.columns}, precision);
  return sum_rows(graph.node("Gather", {table, rows}));
}

/// Whether each row holds a reading that is not finite.
Value is_broken(Graph& graph, const Value& observation) {
  const Value broken =
      graph.node("Or", {graph.node("IsNaN", {observation}), graph.node("IsInf", {observation})});
  const Value count = graph.node("ReduceSum", {graph.cast(broken, Type::kInt32), axis(graph, 1)},
                                 {{"keepdims", 0}});
  return graph.node("Greater", {count, graph.scalar(0)});
}

void remember(Graph& graph, const Subject& subject, const Value& action, const Value& past) {
  std::vector<float> remembered(subject.actions());
  for (int i = 0; i < subject.actions(); ++i) remembered[i] = subject.remembered(i);
  const Value newest =
      graph.node("Gather", {graph.constant(remembered, {subject.actions(), 1}), action});
  const Value all = graph.node("Concat", {newest, past}, {{"axis", 1}});
  graph.output("next_past_actions",
               graph.node("Slice", {all, axis(graph, 0), axis(graph, subject.past_actions()),
                                    axis(graph, 1)}),
               Type::kFloat, {subject.past_actions()});
}

}  // namespace

std::string model(const Subject& subject) {
  Graph graph;
  const Value observation = graph.input("observation", subject.observations());
  const bool history = subject.past_actions() > 0;
  const Value past = history ? graph.input("past_actions", subject.past_actions()) : "";
  const Value readings =
      history ? graph.node("Concat", {observation, past}, {{"axis", 1}}) : observation;

  Value values = std::visit(
      [&](const auto& policy) {
        const Value inputs = inputs_of(graph, policy, readings);
        return policy.is_table() ? table_values(graph, policy, subject.precision, inputs)
                                 : network_values(graph, policy, subject.precision, inputs);
      },
      subject.policy);
  const bool integer = subject.precision != Precision::kF32;
  // The others' values are leads over action 0, whose own is 0.
  if (integer) values = graph.node("Pad", {values, graph.list(Shape{0, 1, 0, 0})});

  const Value best = graph.node("ArgMax", {values}, {{"axis", 1}, {"keepdims", 0}});
  const Value action = graph.node(
      "Where", {is_broken(graph, observation), graph.scalar(std::int64_t{subject.fallback}), best});
  graph.output("action", action, Type::kInt64, {});
  graph.output("values", values, integer ? Type::kInt32 : Type::kFloat, {subject.actions()});
  if (history) remember(graph, subject, action, past);

  const EnvironmentFacts& facts = subject.facts;
  return graph.model(subject.name,
                     {{"env", std::string(subject.config.env_name())},
                      {"precision", std::string(name_of(subject.precision))},
                      {"observations", Json(facts.observations).dump()},
                      {"action", std::string(facts.action)},
                      {"action_values", fmt::format("[{}]", fmt::join(facts.action_values, ","))},
                      {"fallback_action", fmt::to_string(subject.fallback)},
                      {"period_s", fmt::to_string(facts.period_s)}});
}

}  // namespace poise::deploy::onnx
