#pragma once

#include <cstdint>
#include <vector>

namespace poise {

/// A figure with its 95% confidence interval. What is unknown or unbounded is not finite.
struct Estimate {
  double value;
  double low;
  double high;
};

/// The interval comes from order statistics, so it assumes no distribution and needs six values.
/// Infinite values are allowed, and stand for runs that ended before the event.
Estimate median_of(std::vector<double> values);

/// With Wilson's interval, which stays sound near 0 and 1.
Estimate share_of(std::int64_t hits, std::int64_t trials);

}  // namespace poise
