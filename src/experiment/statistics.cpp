#include "experiment/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace poise {

Estimate median_of(std::vector<double> values) {
  if (values.empty()) return {NAN, NAN, NAN};
  std::ranges::sort(values);
  const std::size_t count = values.size();
  const double median = (values[(count - 1) / 2] + values[count / 2]) / 2;

  // The number of values below the true median is binomial. Its lower tail of 2.5% is left out.
  const auto n = static_cast<double>(count);
  double log_chance = -n * std::numbers::ln2;
  double tail = std::exp(log_chance);
  std::size_t outcomes = 0;
  while (tail <= 0.025) {
    const auto k = static_cast<double>(++outcomes);
    log_chance += std::log((n - k + 1) / k);
    tail += std::exp(log_chance);
  }
  if (outcomes == 0) return {median, NAN, NAN};
  return {median, values[outcomes - 1], values[count - outcomes]};
}

Estimate share_of(std::int64_t hits, std::int64_t trials) {
  constexpr double kZ = 1.959963984540054;
  if (trials == 0) return {NAN, NAN, NAN};
  const auto n = static_cast<double>(trials);
  const double share = static_cast<double>(hits) / n;
  const double centre = share + kZ * kZ / (2 * n);
  const double reach = kZ * std::sqrt(share * (1 - share) / n + kZ * kZ / (4 * n * n));
  const double scale = 1 + kZ * kZ / n;
  return {share, hits == 0 ? 0 : (centre - reach) / scale,
          hits == trials ? 1 : (centre + reach) / scale};
}

}  // namespace poise
