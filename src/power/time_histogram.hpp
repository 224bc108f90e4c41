#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "poise/core/fixed.hpp"
#include "poise/power/ladder.hpp"

namespace poise::power {

/// Positive times in fixed memory, in bins at most 3% wide.
class TimeHistogram {
 public:
  static constexpr int kSplit = 5;

  struct Bin {
    std::uint64_t count = 0;
    double total = 0;  ///< In nanoseconds.
    Nanos longest = 0;

    Bin& operator+=(const Bin& other) {
      return *this = {count + other.count, total + other.total, std::max(longest, other.longest)};
    }
  };

  void add(Nanos time, std::uint64_t count = 1) {
    const auto at = static_cast<std::size_t>(fixed_log2<kSplit>(time));
    if (at >= bins_.size()) bins_.resize(at + 1);
    Bin& bin = bins_[at];
    bin.count += count;
    bin.total += static_cast<double>(time) * static_cast<double>(count);
    bin.longest = std::max(bin.longest, time);
  }

  /// Bin i holds the times whose fixed_log2<kSplit> is i.
  [[nodiscard]] const std::vector<Bin>& bins() const { return bins_; }

  /// All bins as one.
  [[nodiscard]] Bin sum() const {
    Bin sum;
    for (const Bin& bin : bins_) sum += bin;
    return sum;
  }

  /// Entry i holds the times from 2^i nanoseconds to twice that.
  [[nodiscard]] std::vector<Bin> octaves() const {
    std::vector<Bin> sums((bins_.size() + (1 << kSplit) - 1) >> kSplit);
    for (std::size_t at = 0; at < bins_.size(); ++at) sums[at >> kSplit] += bins_[at];
    return sums;
  }

  /// The longest time once `dropped` longer ones are left out, to within its bin; else 0.
  [[nodiscard]] Nanos longest_without(std::uint64_t dropped) const {
    for (std::size_t at = bins_.size(); at-- > 0;) {
      if (bins_[at].count > dropped) return bins_[at].longest;
      dropped -= bins_[at].count;
    }
    return 0;
  }

 private:
  std::vector<Bin> bins_;
};

}  // namespace poise::power
