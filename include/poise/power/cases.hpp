#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "poise/core/fixed.hpp"
#include "poise/core/keep_loop.hpp"

namespace poise::power {

/// peak / (1 + i / width)^4
template <int kCount>
constexpr std::array<std::uint32_t, kCount> falling_weights(std::uint64_t peak,
                                                            std::uint64_t width) {
  const auto fourth = [](std::uint64_t x) { return x * x * x * x; };
  std::array<std::uint32_t, kCount> weights{};
  for (int i = 0; i < kCount; ++i) {
    weights[i] = static_cast<std::uint32_t>(peak * fourth(width) / fourth(width + i));
  }
  return weights;
}

/// Past idle periods, the latest first: the context in which each began and the bin in which it
/// ended. When it is full, the oldest is forgotten.
template <class Shape>
class Cases {
 public:
  using Scale = typename Shape::Scale;
  using Context = std::array<std::uint8_t, Shape::kFeatures>;

  /// A case weighs the sum of these. The broad one, indexed by half its distance with its age's
  /// added, generalises from few cases. The sharp one picks out a pattern that repeats exactly.
  static constexpr auto kBroadWeight = falling_weights<256>(1 << 16, 20);
  static constexpr auto kSharpWeight = falling_weights<128>(1 << 19, 4);

  /// Age is one more kind of distance, which is how the learner follows a changing workload.
  static constexpr std::array<std::uint8_t, Shape::kCases> kDistanceOfAge = [] {
    std::array<std::uint8_t, Shape::kCases> distances{};
    for (int age = 0; age < Shape::kCases; ++age) {
      distances[age] = static_cast<std::uint8_t>(fixed_log2<1>(age + 1));
    }
    return distances;
  }();

  /// How the next idle period may end: each case votes for its bin, the more the nearer it is.
  [[nodiscard]] constexpr typename Scale::Weights votes(const Context& context) const {
    typename Scale::Weights votes{};
    for (int age = 0; age < size_; ++age) {
      const int far = distance(contexts_[age], context);
      const std::uint32_t weight = kBroadWeight[std::min((far + kDistanceOfAge[age]) / 2, 255)] +
                                   kSharpWeight[std::min(far, 127)];
      votes[bins_[age]] += Shape::kMerges ? weight * repeats_[age] : weight;
    }
    return votes;
  }

  /// A case that nearly repeats an earlier one takes its place and counts for both, so that a flood
  /// of like periods does not push the rare ones out.
  constexpr void add(const Context& context, int bin) {
    int replaced = Shape::kMerges ? nearest_like(context, bin) : -1;
    const int repeats = replaced < 0 ? 1 : std::min(repeats_[replaced] + 1, kMaxRepeats);
    if (replaced < 0) {
      size_ = std::min(size_ + 1, Shape::kCases);
      replaced = size_ - 1;
    }
    const auto put_first = [replaced](auto& array, auto value) {
      std::copy_backward(array.begin(), array.begin() + replaced, array.begin() + replaced + 1);
      array[0] = value;
    };
    put_first(contexts_, context);
    put_first(bins_, static_cast<std::uint8_t>(bin));
    put_first(repeats_, static_cast<std::uint8_t>(repeats));
  }

  [[nodiscard]] constexpr bool is_sound() const {
    return size_ >= 0 && size_ <= Shape::kCases &&
           *std::max_element(bins_.begin(), bins_.end()) < Scale::kCount;
  }

 private:
  static constexpr int kMaxRepeats = 16;
  static_assert(kBroadWeight[0] + kSharpWeight[0] <= UINT32_MAX / kMaxRepeats / Shape::kCases,
                "all votes together must fit 32 bits");
  static constexpr int kRepeatDistance = 64;

  static constexpr int distance(const Context& a, const Context& b) {
    int sum = 0;
    // Kept as a loop, this becomes one instruction where the processor has it.
    POISE_KEEP_LOOP
    for (int at = 0; at < Shape::kFeatures; ++at) {
      const int difference = a[at] - b[at];
      sum += difference < 0 ? -difference : difference;
    }
    return sum;
  }

  [[nodiscard]] constexpr int nearest_like(const Context& context, int bin) const {
    int nearest = -1;
    int least = kRepeatDistance;
    for (int age = 0; age < size_; ++age) {
      if (bins_[age] != bin) continue;
      const int far = distance(contexts_[age], context);
      if (far >= least) continue;
      least = far;
      nearest = age;
    }
    return nearest;
  }

  std::array<Context, Shape::kCases> contexts_{};
  std::array<std::uint8_t, Shape::kCases> bins_{};
  std::array<std::uint8_t, Shape::kCases> repeats_{};
  int size_ = 0;
};

}  // namespace poise::power
