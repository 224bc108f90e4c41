#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "poise/core/arena.hpp"
#include "poise/core/pack.hpp"
#include "poise/core/state.hpp"
#include "poise/learn/task.hpp"
#include "poise/learn/td.hpp"

namespace poise {

inline constexpr int kMaxTableInputs = 16;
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
      lows_[i] = range.low;
      scales_[i] = steps / range.width();
      lasts_[i] = steps - 1;
      strides_[i] = static_cast<std::uint32_t>(entries_);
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
          *shifted++ = (next_bucket ? strides_[i] : 0) + (i == 0 ? t * task_.actions : 0);
        }
      }
    }
  }

  [[nodiscard]] constexpr int inputs() const { return task_.inputs(); }

  constexpr void locate(const float* observation, Tiles& tiles) const {
    with_tilings([&](auto tilings) {
      // The bucket is the same for all tilings. Only the place within it decides which tilings
      // have moved on to the next, and that is looked up.
      constexpr std::uint32_t kLanes = std::min<std::uint32_t>(tilings, 4);
      using Indices = Pack<std::uint32_t, kLanes>;
      typename Indices::Values sums[tilings / kLanes] = {};
      std::uint32_t bucket = 0;
      for_in_fours(task_.inputs(), [&](int first, auto count) {
        const auto steps = steps_along<count>(observation, first);
        for (int k = 0; k < count; ++k) {
          const auto step = static_cast<std::uint32_t>(steps[k]);
          bucket += step / tilings * strides_[first + k];
          const std::uint32_t* shifted =
              shifted_ + ((first + k) * tilings + step % tilings) * tilings;
          for (std::uint32_t t = 0; t < tilings && tilings > 1; t += kLanes)
            sums[t / kLanes] += Indices::load(shifted + t);
        }
      });
      for (std::uint32_t t = 0; t < tilings; t += kLanes)
        Indices::store(sums[t / kLanes] + bucket, &tiles[t]);
    });
  }

  /// With more tilings, the processor finds enough loads to overlap by itself.
  constexpr void prefetch(const Tiles& tiles) const {
    if (!std::is_constant_evaluated()) __builtin_prefetch(values_ + tiles[0]);
  }

  [[nodiscard]] constexpr float value(const Tiles& tiles, int action) const {
    std::array<float, 2> pair;
    const int first = std::min(action, task_.actions - 2);
    Pack<float, 2>::store(sums(tiles, first), pair.data());
    return pair[action - first];
  }

  struct Choice {
    int action;
    float value;
  };

  [[nodiscard]] constexpr Choice best(const Tiles& tiles) const {
    std::array<float, 2> pair;
    Pack<float, 2>::store(sums(tiles, 0), pair.data());
    Choice choice = {best_action(pair.data(), 2), best_value(pair.data(), 2)};
    for (int action = 2; action < task_.actions; ++action) {
      const float other = value(tiles, action);
      if (choice.value < other) choice = {action, other};
    }
    return choice;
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
    with_tilings([&](auto tilings) {
      for (std::size_t t = 0; t < tilings; ++t) values[tiles[t]] += share;
    });
  }

  /// One row a bucket (the last input varying fastest), holding each tiling's action values.
  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    const auto columns = static_cast<std::size_t>(tilings_) * task_.actions;
    visit({"table", "values"},
          matrix_of(values_, static_cast<std::size_t>(entries_ / columns), columns, columns));
  }

 private:
  /// Calls `function` with the number of tilings as a constant, so that its loops unroll.
  template <std::uint32_t kTilings = 1, class Function>
  constexpr void with_tilings(const Function& function) const {
    if (tilings_ == kTilings || kTilings == kMaxTilings) {
      function(std::integral_constant<std::uint32_t, kTilings>{});
    } else if constexpr (kTilings < kMaxTilings) {
      with_tilings<kTilings * 2>(function);
    }
  }

  template <int kCount>
  [[nodiscard]] constexpr typename Pack<std::int32_t, kCount>::Values steps_along(
      const float* observation, int first) const {
    using Floats = Pack<float, kCount>;
    auto steps = (Floats::load(observation + first) - Floats::load(&lows_[first])) *
                 Floats::load(&scales_[first]);
    const auto lasts = Floats::load(&lasts_[first]);
    // In this order, NaN counts as the lower edge.
    steps = steps > 0 ? steps : decltype(steps){};
    steps = steps < lasts ? steps : lasts;
    return __builtin_convertvector(steps, typename Pack<std::int32_t, kCount>::Values);
  }

  /// The values of two neighbouring actions, which one load a tiling fetches.
  [[nodiscard]] constexpr typename Pack<float, 2>::Values sums(const Tiles& tiles,
                                                               int first_action) const {
    const auto entry = [&](std::uint32_t t) {
      return Pack<float, 2>::load(values_ + first_action + tiles[t]);
    };
    auto even = entry(0);
    if (tilings_ == 1) return even;
    // Two sums halve the chain of dependent additions.
    auto odd = entry(1);
    with_tilings([&](auto tilings) {
      for (std::uint32_t t = 2; t < tilings; t += 2) {
        even += entry(t);
        odd += entry(t + 1);
      }
    });
    return even + odd;
  }

  Task task_;
  int tilings_;
  int shift_;
  // For each input: how its value becomes a count of steps, `tilings` to a bucket.
  std::array<float, kMaxTableInputs> lows_{};
  std::array<float, kMaxTableInputs> scales_{};
  std::array<float, kMaxTableInputs> lasts_{};
  std::array<std::uint32_t, kMaxTableInputs> strides_{};
  std::uint64_t entries_;
  float* values_;
  std::uint32_t* shifted_;
};

}  // namespace poise
