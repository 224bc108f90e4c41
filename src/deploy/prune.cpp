#include "deploy/prune.hpp"

#include <algorithm>
#include <numeric>

#include "train/memory.hpp"
#include "train/policy.hpp"

namespace poise::deploy {
namespace {

/// `outputs` has a row of `layer`'s outputs for each sample.
void prune_layer(FloatLayer& layer, FloatLayer& next, const Matrix& outputs, int keep) {
  std::vector<float> means(layer.outputs);
  std::vector<double> sway(layer.outputs);
  for (int unit = 0; unit < layer.outputs; ++unit) {
    double sum = 0;
    double squares = 0;
    for (int row = 0; row < outputs.rows; ++row) {
      sum += outputs[row][unit];
      squares += double{outputs[row][unit]} * outputs[row][unit];
    }
    means[unit] = static_cast<float>(sum / outputs.rows);
    for (int out = 0; out < next.outputs; ++out) {
      const double weight = next.weights[out * next.inputs + unit];
      sway[unit] += weight * weight * (squares - sum * sum / outputs.rows);
    }
  }
  std::vector<int> units(layer.outputs);
  std::iota(units.begin(), units.end(), 0);
  std::ranges::stable_sort(units, std::greater{}, [&](int unit) { return sway[unit]; });

  FloatLayer kept{layer.inputs, keep};
  for (const int unit : std::span(units).first(keep)) {
    const auto row = layer.weights.begin() + unit * layer.inputs;
    kept.weights.insert(kept.weights.end(), row, row + layer.inputs);
    kept.bias.push_back(layer.bias[unit]);
  }
  FloatLayer fed{keep, next.outputs, {}, next.bias};
  for (int out = 0; out < next.outputs; ++out) {
    for (int rank = 0; rank < next.inputs; ++rank) {
      const float weight = next.weights[out * next.inputs + units[rank]];
      if (rank < keep) {
        fed.weights.push_back(weight);
      } else {
        fed.bias[out] += weight * means[units[rank]];
      }
    }
  }
  layer = std::move(kept);
  next = std::move(fed);
}

}  // namespace

FloatPolicy prune(const Config& config, FloatPolicy network, const Config& smaller,
                  const Lessons& lessons) {
  constexpr int kSamples = 1024;
  const OwnedTask task(config);
  const NetworkShape shape = config.dqn_settings().shape;
  ArenaMemory memory(bytes_needed<QNetwork>(*task, shape, kSamples), "distil instead");
  QNetwork whole(memory.arena(), *task, shape, kSamples);
  whole.reset(Random{});
  network.copy_to(whole);
  std::vector<int> actions(kSamples);
  act_in_batch(whole, best_kernels(), lessons.sample(kSamples).data(), kSamples, actions.data());

  // From the head backwards, so that a unit counts only for what it feeds that is kept.
  make_leads(network.layers.back());
  for (int i = shape.depth() - 1; i >= 0; --i) {
    prune_layer(network.layers[i], network.layers[i + 1], whole.levels()[i + 1], smaller.hidden[i]);
  }
  return network;
}

}  // namespace poise::deploy
