#pragma once

#include <algorithm>
#include <cstdint>

#include "poise/core/arena.hpp"
#include "poise/core/copy.hpp"
#include "poise/core/state.hpp"
#include "poise/learn/task.hpp"
#include "poise/learn/value_scale.hpp"

namespace poise {

/// The latest transitions, each stretched over up to `horizon` steps (n-step returns). A transition
/// can be sampled at once, and grows with each later step of its episode until it has its length.
class Replay {
 public:
  /// One stored transition: its target is reward + discount * the value of next_observation.
  class Row {
   public:
    constexpr Row(float* data, int inputs) : data_(data), inputs_(inputs) {}
    [[nodiscard]] constexpr int action() const { return static_cast<int>(data_[0]); }
    [[nodiscard]] constexpr float& reward() const { return data_[1]; }
    [[nodiscard]] constexpr float& discount() const { return data_[2]; }
    [[nodiscard]] constexpr float* observation() const { return data_ + kHeader; }
    [[nodiscard]] constexpr float* next_observation() const { return observation() + inputs_; }

   private:
    friend Replay;
    float* data_;
    int inputs_;
  };

  constexpr Replay(Arena& arena, int inputs, int capacity, int horizon)
      : inputs_(inputs),
        width_(kHeader + 2 * inputs),
        capacity_(capacity),
        horizon_(std::min(horizon, capacity)),
        rows_(arena.take<float>(static_cast<std::uint64_t>(capacity) * width_)) {}

  /// Leaves the rows unwritten, so that a large replay costs only the memory that it has filled.
  constexpr void reset() {
    added_ = 0;
    growing_ = 0;
  }

  /// Calls changed(slot) for each row that it writes.
  template <class Changed>
  constexpr void add(const Transition& transition, const ValueScale& scale, Changed changed) {
    auto slot = static_cast<int>(added_++ % capacity_);
    const Row fresh = (*this)[slot];
    fresh.data_[0] = static_cast<float>(transition.action);
    fresh.reward() = 0;
    fresh.discount() = 1;
    copy_values(transition.observation, inputs_, fresh.observation());

    const float reward = scale.reward(transition.reward, transition.terminated);
    for (int age = 0; age <= growing_; ++age, slot = (slot > 0 ? slot : capacity_) - 1) {
      const Row row = (*this)[slot];
      row.reward() += row.discount() * reward;
      row.discount() = transition.terminated ? 0 : row.discount() * scale.discount();
      copy_values(transition.next_observation, inputs_, row.next_observation());
      changed(slot);
    }
    growing_ = transition.ends_episode() ? 0 : std::min<std::int32_t>(growing_ + 1, horizon_ - 1);
  }

  /// The next transition does not follow from the last.
  constexpr void break_off() { growing_ = 0; }

  [[nodiscard]] constexpr int size() const {
    return static_cast<int>(std::min<std::uint64_t>(added_, capacity_));
  }

  constexpr Row operator[](int slot) const {
    return {rows_ + static_cast<std::size_t>(slot) * width_, inputs_};
  }

  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    visit({"replay", "added"}, scalar_of(added_));
    visit({"replay", "growing"}, scalar_of(growing_));
    visit({"replay", "rows"}, matrix_of(rows_, size(), width_, width_));
  }

 private:
  static constexpr int kHeader = 3;

  int inputs_;
  int width_;
  int capacity_;
  int horizon_;
  float* rows_;
  std::uint64_t added_ = 0;
  std::int32_t growing_ = 0;
};

}  // namespace poise
