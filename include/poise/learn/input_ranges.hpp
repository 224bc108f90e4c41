#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "poise/core/range.hpp"
#include "poise/learn/action_history.hpp"

namespace poise {

/// A Task's ranges for a learner that sees `observed` and then its latest actions. A learner reads
/// as many values as it has ranges, so with `observed` alone it would never see them.
template <int kPastActions, std::size_t kObserved>
constexpr auto input_ranges(const std::array<Range, kObserved>& observed) {
  static_assert(kPastActions >= 0 && kPastActions <= kMaxPastActions,
                "past_actions must be from 0 to kMaxPastActions");
  std::array<Range, kObserved + kPastActions> ranges;
  ranges.fill(Range::around_zero(1));
  std::copy(observed.begin(), observed.end(), ranges.begin());
  return ranges;
}

}  // namespace poise
