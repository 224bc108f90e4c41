#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "poise/core/arena.hpp"
#include "poise/core/state.hpp"
#include "poise/learn/task.hpp"
#include "poise/learn/td.hpp"

namespace poise {

inline constexpr int kMaxTableInputs = 16;
inline constexpr int kMaxTableActions = 64;
inline constexpr int kMaxTilings = 64;

struct TableShape {
  /// A power of two. One tiling is a plain grid of buckets.
  int tilings = 16;
  /// How many buckets span each observed value's range.
  std::array<int, kMaxTableInputs> buckets = {6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6};
};

/// Action values as the sum of one entry from each of several grids, which are shifted against each
/// other (tile coding). Tiling t is shifted by t (2i + 1) / tilings of a bucket along input i: odd
/// multiples keep the shifts off the diagonal.
class QTable {
 public:
  /// Where in the table each tiling's values for one observation start.
  using Tiles = std::array<std::uint32_t, kMaxTilings>;

  /// A table past 2^32 entries asks the arena for more than any can give.
  QTable(Arena& arena, const Task& task, const TableShape& shape)
      : task_(task),
        tilings_(shape.tilings),
        shift_(std::countr_zero(static_cast<unsigned>(shape.tilings))) {
    constexpr std::uint64_t kMaxEntries = std::uint64_t{1} << 32;
    entries_ = static_cast<std::uint64_t>(tilings_) * task.actions;
    for (int i = task.inputs() - 1; i >= 0; --i) {
      const Range range = task.observations[i];
      const auto steps = static_cast<float>(shape.buckets[i] * tilings_);
      axes_[i] = {range.low, steps / range.width(), steps - 1,
                  static_cast<std::uint32_t>(entries_)};
      // A shifted grid overhangs the range by one bucket.
      entries_ *= shape.buckets[i] + (tilings_ > 1 ? 1 : 0);
      if (entries_ >= kMaxEntries) {
        entries_ = UINT64_MAX;
        break;
      }
    }
    values_ = arena.take<float>(entries_);
    shifted_ = arena.take<std::uint32_t>(task.inputs() * tilings_ * tilings_);
  }

  /// Every action's value starts within `initial`.
  constexpr void reset(Random random, Range initial = 0) {
    const float share = 1 / static_cast<float>(tilings_);
    for (std::uint64_t i = 0; i < entries_; ++i) values_[i] = initial.draw(random) * share;

    std::uint32_t* shifted = shifted_;
    for (int i = 0; i < task_.inputs(); ++i) {
      for (int fraction = 0; fraction < tilings_; ++fraction) {
        for (int t = 0; t < tilings_; ++t) {
          const bool next_bucket = fraction + t * (2 * i + 1) % tilings_ >= tilings_;
          *shifted++ = (next_bucket ? axes_[i].stride : 0) + (i == 0 ? t * task_.actions : 0);
        }
      }
    }
  }

  [[nodiscard]] constexpr int inputs() const { return task_.inputs(); }

  constexpr void locate(const float* observation, Tiles& tiles) const {
    with_tilings([&](auto tilings) {
      // The bucket is the same for all tilings. Only the place within it decides which tilings
      // have moved on to the next, and that is looked up.
      std::array<std::uint32_t, tilings> sum{};
      std::uint32_t bucket = 0;
      for (int i = 0; i < task_.inputs(); ++i) {
        const Axis& axis = axes_[i];
        const float scaled = math::clamp((observation[i] - axis.low) * axis.scale, 0, axis.last);
        const auto step = static_cast<std::uint32_t>(static_cast<std::int32_t>(scaled));
        bucket += step / tilings * axis.stride;
        if constexpr (tilings > 1) {
          const std::uint32_t* shifted = shifted_ + (i * tilings + step % tilings) * tilings;
          for (std::size_t t = 0; t < tilings; ++t) sum[t] += shifted[t];
        }
      }
      for (std::size_t t = 0; t < tilings; ++t) tiles[t] = sum[t] + bucket;
    });
  }

  [[nodiscard]] constexpr float value(const Tiles& tiles, int action) const {
    const float* values = values_ + action;
    if (tilings_ == 1) return values[tiles[0]];
    // Two sums halve the chain of dependent additions.
    float even = 0;
    float odd = 0;
    for (int t = 0; t < tilings_; t += 2) {
      even += values[tiles[t]];
      odd += values[tiles[t + 1]];
    }
    return even + odd;
  }

  struct Choice {
    int action;
    float value;
  };

  [[nodiscard]] constexpr Choice best(const Tiles& tiles) const {
    std::array<float, kMaxTableActions> values;
    for (int action = 0; action < task_.actions; ++action) values[action] = value(tiles, action);
    const int action = best_action(values.data(), task_.actions);
    return {action, values[action]};
  }

  /// The action of the highest value.
  [[nodiscard]] constexpr int act(const float* observation) const {
    Tiles tiles;
    locate(observation, tiles);
    return best(tiles).action;
  }

  /// Raises the action's value by `change`, shared among the tilings.
  constexpr void add(const Tiles& tiles, int action, float change) {
    const float share = change * std::bit_cast<float>((127 - shift_) << 23);
    float* values = values_ + action;
    for (int t = 0; t < tilings_; ++t) values[tiles[t]] += share;
  }

  /// One row a bucket (the last input varying fastest), holding each tiling's action values.
  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    const auto columns = static_cast<std::size_t>(tilings_) * task_.actions;
    visit({"table", "values"},
          matrix_of(values_, static_cast<std::size_t>(entries_ / columns), columns, columns));
  }

 private:
  struct Axis {
    float low;
    float scale;
    float last;
    std::uint32_t stride;
  };

  /// Calls `function` with the number of tilings as a constant, so that its loops unroll.
  template <std::uint32_t kTilings = 1, class Function>
  constexpr void with_tilings(const Function& function) const {
    if (tilings_ == kTilings) {
      function(std::integral_constant<std::uint32_t, kTilings>{});
    } else if constexpr (kTilings < kMaxTilings) {
      with_tilings<kTilings * 2>(function);
    }
  }

  Task task_;
  int tilings_;
  int shift_;
  std::array<Axis, kMaxTableInputs> axes_{};
  std::uint64_t entries_;
  float* values_;
  std::uint32_t* shifted_;
};

}  // namespace poise
