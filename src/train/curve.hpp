#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>

#include "poise/core/state.hpp"
#include "support/json.hpp"

namespace poise {

/// The mean training return over a run of any length, in fixed memory: neighbouring bins of steps
/// merge whenever the run outgrows them.
class Curve {
 public:
  void add(std::int64_t step, double total_reward) {
    while ((step - 1) >> doublings_ >= kBins) merge_neighbours();
    const std::int64_t bin = (step - 1) >> doublings_;
    sums_[bin] += total_reward;
    counts_[bin] += 1;
  }

  /// Over all episodes.
  [[nodiscard]] std::optional<double> mean() const {
    const double count = std::reduce(counts_.begin(), counts_.end());
    return count > 0 ? std::optional(std::reduce(sums_.begin(), sums_.end()) / count)
                     : std::nullopt;
  }

  /// The width of a bin in steps, and each bin's mean: null where no episode ended.
  [[nodiscard]] Json json() const {
    int used = kBins;
    while (used > 0 && counts_[used - 1] == 0) --used;
    Json means = Json::array();
    for (int bin = 0; bin < used; ++bin) {
      means.push_back(counts_[bin] > 0 ? Json(sums_[bin] / counts_[bin]) : Json(nullptr));
    }
    return {{"bin_steps", std::int64_t{1} << doublings_}, {"mean_return", means}};
  }

  template <class Visit>
  void visit_state(Visit& visit) {
    visit({"curve", "doublings"}, scalar_of(doublings_));
    visit({"curve", "sums"}, vector_of(sums_.data(), kBins));
    visit({"curve", "counts"}, vector_of(counts_.data(), kBins));
  }

 private:
  static constexpr int kBins = 64;

  void merge_neighbours() {
    for (auto* totals : {&sums_, &counts_}) {
      for (int bin = 0; bin < kBins; ++bin) {
        (*totals)[bin] = bin < kBins / 2 ? (*totals)[2 * bin] + (*totals)[2 * bin + 1] : 0;
      }
    }
    ++doublings_;
  }

  std::int32_t doublings_ = 0;
  std::array<double, kBins> sums_{};
  std::array<double, kBins> counts_{};
};

}  // namespace poise
