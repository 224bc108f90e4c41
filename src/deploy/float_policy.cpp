#include "deploy/float_policy.hpp"

#include <functional>
#include <utility>

namespace poise::deploy {
namespace {

/// Calls pair(ours, theirs) for each number that both hold. They list them in the same order.
template <class Pair>
void pair_up(FloatPolicy& policy, QNetwork& network, const Pair& pair) {
  std::vector<float*> arrays = {policy.origin.data(), policy.scale.data()};
  for (FloatLayer& layer : policy.layers) {
    arrays.insert(arrays.end(), {layer.weights.data(), layer.bias.data()});
  }
  auto visit = [&, next = arrays.begin()](const StateName&, const Strided<float>& view) mutable {
    float* ours = *next++;
    for (std::size_t row = 0; row < view.rows; ++row) {
      for (std::size_t column = 0; column < view.columns; ++column) {
        pair(*ours++, view.data[row * view.row_stride + column * view.column_stride]);
      }
    }
  };
  network.visit_state(visit);
}

}  // namespace

void make_leads(FloatLayer& head) {
  for (int i = head.inputs * head.outputs - 1; i >= 0; --i) {
    head.weights[i] -= head.weights[i % head.inputs];
  }
  for (int out = head.outputs - 1; out >= 0; --out) head.bias[out] -= head.bias[0];
}

FloatPolicy::FloatPolicy(const Config& config) : FlatPolicy(config, 0) {
  // Far beyond any real reading, and near enough that no sum overflows.
  constexpr float kWidths = 500;
  const OwnedTask task(config);
  for (int i = 0; i < inputs; ++i) {
    const Range range = (*task).observations[i];
    const float margin = is_table() ? 0 : kWidths * range.width();
    low[i] = range.low - margin;
    high[i] = range.high + margin;
    origin[i] = is_table() ? range.low : range.middle();
    scale[i] = (is_table() ? static_cast<float>(layout.steps[i]) : 2) / range.width();
  }
}

FloatPolicy::FloatPolicy(const Config& config, const PolicyFile& file) : FloatPolicy(config) {
  const StateLister tensors = std::bind_front(&FloatPolicy::visit_state, this);
  file.check(tensors);
  allocate();
  file.load(tensors);
}

void FloatPolicy::copy_from(QNetwork& network) {
  pair_up(*this, network, [](float& ours, const float& theirs) { ours = theirs; });
}

void FloatPolicy::copy_to(QNetwork& network) {
  pair_up(*this, network, [](const float& ours, float& theirs) { theirs = ours; });
}

void FloatPolicy::visit_state(TensorVisitor& visit) {
  if (is_table()) {
    const std::size_t width = static_cast<std::size_t>(layout.tilings) * actions;
    visit({"table", "values"}, matrix_of(table.data(), layout.rows / layout.tilings, width, width));
    return;
  }
  visit({"input", "offset"}, vector_of(origin.data(), inputs));
  visit({"input", "gain"}, vector_of(scale.data(), inputs));
  visit_layers(visit);
}

}  // namespace poise::deploy
