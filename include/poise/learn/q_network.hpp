#pragma once

#include <algorithm>
#include <cstdint>

#include "poise/core/copy.hpp"
#include "poise/core/pack.hpp"
#include "poise/learn/network.hpp"
#include "poise/learn/task.hpp"
#include "poise/learn/td.hpp"

namespace poise {

/// Action values from a network, whose inputs are the observations with their ranges mapped to
/// [-1, 1].
class QNetwork {
 public:
  /// It judges `rows` observations at a time. `spare_copies` more arrays of the parameters' size
  /// follow them, for an optimiser.
  constexpr QNetwork(Arena& arena, const Task& task, const NetworkShape& shape, int rows = 1,
                     int spare_copies = 0)
      : task_(task),
        network_(task.inputs(), shape, task.actions),
        spare_copies_(spare_copies),
        parameters_(arena.take<float>(network_.size() * (1 + spare_copies))),
        offsets_(arena.take<float>(task.inputs())),
        gains_(arena.take<float>(task.inputs())),
        levels_(network_.take_levels(arena, rows)) {}

  constexpr void reset(Random random) {
    network_.initialise(parameters_, random);
    std::fill_n(parameters_ + network_.size(), network_.size() * spare_copies_, 0.0F);
    Network::clear(levels_);
    for (int i = 0; i < task_.inputs(); ++i) {
      offsets_[i] = task_.observations[i].middle();
      gains_[i] = 2 / task_.observations[i].width();
    }
  }

  constexpr void copy_scaling_from(const QNetwork& other) {
    copy_values(other.offsets_, task_.inputs(), offsets_);
    copy_values(other.gains_, task_.inputs(), gains_);
  }

  constexpr void scale(const float* observation, float* inputs) const {
#ifdef __CUDA_ARCH__  // Device code has no vector types.
    for (int i = 0; i < task_.inputs(); ++i) inputs[i] = (observation[i] - offsets_[i]) * gains_[i];
#else
    for_in_fours(task_.inputs(), [&](int first, auto count) {
      using Floats = Pack<float, count>;
      Floats::store((Floats::load(observation + first) - Floats::load(offsets_ + first)) *
                        Floats::load(gains_ + first),
                    inputs + first);
    });
#endif
  }

  /// The best action for each of `count` observations, which lie one after another.
  template <class Worker>
  constexpr void act(Worker& worker, const float* observations, int count, int* actions) {
    for (int first = 0; first < count; first += levels_[0].rows) {
      const int rows = std::min(count - first, levels_[0].rows);
      worker.for_each(rows, [&](int row) {
        scale(observations + (first + row) * task_.inputs(), levels_[0][row]);
      });
      network_.forward(worker, parameters_, levels_, rows);
      worker.for_each(
          rows, [&](int row) { actions[first + row] = best_action(values()[row], task_.actions); });
      worker.sync();
    }
  }

  [[nodiscard]] constexpr const Network& network() const { return network_; }
  [[nodiscard]] constexpr float* parameters() const { return parameters_; }
  [[nodiscard]] constexpr const Levels& levels() const { return levels_; }
  /// The action values of the latest pass.
  [[nodiscard]] constexpr const Matrix& values() const { return levels_[network_.depth() + 1]; }

  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    visit({"input", "offset"}, vector_of(offsets_, task_.inputs()));
    visit({"input", "gain"}, vector_of(gains_, task_.inputs()));
    network_.visit(visit, "layers", parameters_);
  }

 private:
  Task task_;
  Network network_;
  int spare_copies_;
  float* parameters_;
  float* offsets_;
  float* gains_;
  Levels levels_;
};

}  // namespace poise
