#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "train/config.hpp"
#include "train/environment.hpp"

namespace poise {

/// Where QTable keeps an observation's values: a row of them for each tiling.
struct TableLayout {
  int tilings = 0;
  /// For each input: its buckets times the tilings, and the rows from one bucket to the next.
  std::vector<std::int32_t> steps;
  std::vector<std::int32_t> strides;
  /// Stops growing at 2^31.
  std::int64_t rows = 0;

  TableLayout() = default;
  TableLayout(const TableShape& shape, int inputs)
      : tilings(shape.tilings), steps(inputs), strides(inputs), rows(tilings) {
    for (int i = inputs - 1; i >= 0; --i) {
      steps[i] = shape.buckets[i] * tilings;
      strides[i] = static_cast<std::int32_t>(rows);
      rows = std::min<std::int64_t>(rows * (shape.buckets[i] + (tilings > 1 ? 1 : 0)), INT32_MAX);
    }
  }

  /// By how many steps a tiling is shifted along an input.
  [[nodiscard]] int shift(int tiling, int input) const {
    return tiling * (2 * input + 1) & (tilings - 1);
  }
};

template <class Weight, class Sum>
struct Dense {
  int inputs = 0;
  int outputs = 0;
  /// A row for each output.
  std::vector<Weight> weights;
  std::vector<Sum> bias;
};

/// A network or table as plain arrays, for code that rewrites or translates it.
template <class WeightType, class SumType, class Layer>
struct FlatPolicy {
  using Weight = WeightType;
  using Sum = SumType;

  int inputs;
  int actions;
  /// The values that the head, or a row of the table, gives.
  int columns;
  Activation activation;

  /// Input i is (clamp(reading, low[i], high[i]) - origin[i]) * scale[i].
  std::vector<Sum> low, high, origin, scale;
  /// Empty for a table.
  std::vector<Layer> layers;
  TableLayout layout;
  std::vector<Weight> table;

  [[nodiscard]] bool is_table() const { return layers.empty(); }

  /// Makes room for the weights, which the constructor leaves until a file has vouched for them.
  void allocate() {
    table.resize(layout.rows * columns);
    for (Layer& layer : layers) {
      layer.weights.resize(static_cast<std::size_t>(layer.inputs) * layer.outputs);
      layer.bias.resize(layer.outputs);
    }
  }

 protected:
  FlatPolicy(const Config& config, int omitted_columns) : activation(config.dqn.shape.activation) {
    const OwnedTask task(config);
    inputs = (*task).inputs();
    actions = (*task).actions;
    columns = actions - omitted_columns;
    low = high = origin = scale = std::vector<Sum>(inputs);
    if (config.algo != Algo::kDqn) {
      layout = {config.tabular_settings().shape, inputs};
      return;
    }
    layers.resize(config.hidden.size() + 1);
    for (std::size_t i = 0; i < layers.size(); ++i) {
      layers[i].inputs = i == 0 ? inputs : config.hidden[i - 1];
      layers[i].outputs = i == config.hidden.size() ? columns : config.hidden[i];
    }
  }

  template <class Visit>
  void visit_layers(Visit& visit) {
    for (int i = 0; i < static_cast<int>(layers.size()); ++i) {
      Layer& layer = layers[i];
      visit({"layers", "weight", i},
            matrix_of(layer.weights.data(), layer.outputs, layer.inputs, layer.inputs));
      visit({"layers", "bias", i}, vector_of(layer.bias.data(), layer.outputs));
    }
  }
};

}  // namespace poise
