#pragma once

#include <array>
#include <cstdint>

#include "poise/power/bins.hpp"

/// The policies that estimate a distribution of idle times and solve it for the best timeouts.
namespace poise::power {

/// `Model` gives the weights of the next idle time, in kOnePeriod for each period seen.
template <class Model>
struct SolvedPolicy {
  using Scale = typename Model::Scale;

  Model model;

  static constexpr Nanos patience(const Ladder& ladder) { return Scale::patience(ladder); }

  constexpr void plan(const Ladder& ladder, Nanos /*now*/, Plan& plan) const {
    Scale::plan(ladder, plan, [&](int /*step*/, Ticks break_even) {
      return Scale::cheapest(model.weights(), Model::kOnePeriod / 16, break_even);
    });
  }

  constexpr void observe(const Ladder& ladder, Nanos /*start*/, Nanos length) {
    model.observe(ticks_before(ladder, length));
  }
};

/// Irani, Shukla and Gupta's online probability-based algorithm (OPBA): a histogram of a sliding
/// window of idle periods.
class RecentPeriods {
 public:
  using Scale = Bins<1, 19>;
  static constexpr std::uint32_t kOnePeriod = 16;

  [[nodiscard]] constexpr const Scale::Weights& weights() const { return weights_; }

  constexpr void observe(Ticks length) {
    if (length < Scale::kLeast) return;
    std::uint8_t& slot = window_[next_++ % window_.size()];
    if (slot != 0) weights_[slot - 1] -= kOnePeriod;
    slot = static_cast<std::uint8_t>(Scale::of(length) + 1);
    weights_[slot - 1] += kOnePeriod;
  }

 private:
  Scale::Weights weights_{};
  std::array<std::uint8_t, 64> window_{};  ///< Bins from 1; 0 is empty.
  std::uint32_t next_ = 0;
};
using Probabilistic = SolvedPolicy<RecentPeriods>;

/// A Markov model of the requester, whose state is the class of its last idle time. Sleeping does
/// not change the requester, so the optimal policy is the best time to stop waiting in each state.
class MarkovRequester {
 public:
  using Scale = Bins<1, 19>;
  static constexpr std::uint32_t kOnePeriod = 16;

  [[nodiscard]] constexpr const Scale::Weights& weights() const { return transitions_[state_]; }

  constexpr void observe(Ticks length) {
    if (length < Scale::kLeast) {
      state_ = 0;
      return;
    }
    const int bin = Scale::of(length);
    Scale::Weights& row = transitions_[state_];
    row[bin] += kOnePeriod;
    if (row[bin] > kMostPeriods * kOnePeriod) {
      for (std::uint32_t& weight : row) weight /= 2;
    }
    state_ = std::min(1 + bin / (2 * Scale::kPerOctave), kStates - 1);
  }

 private:
  static constexpr int kStates = 8;  ///< Each spans a factor of four.
  static constexpr std::uint32_t kMostPeriods = 4096;

  std::array<Scale::Weights, kStates> transitions_{};
  int state_ = 0;
};
using Stochastic = SolvedPolicy<MarkovRequester>;

}  // namespace poise::power
