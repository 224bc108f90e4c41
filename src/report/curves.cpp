#include "report/curves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace poise::report {
namespace {

double value_at(const Line& line, double x) {
  const auto next = std::ranges::lower_bound(line.x, x) - line.x.begin();
  if (next == 0) return line.y.front();
  if (next == std::ssize(line.x)) return line.y.back();
  return std::lerp(line.y[next - 1], line.y[next],
                   (x - line.x[next - 1]) / (line.x[next] - line.x[next - 1]));
}

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - std::floor(place));
}

}  // namespace

Line Envelope::line() const {
  Line line;
  std::int64_t kept = -1;
  const auto keep = [&](const Sample& sample) {
    if (sample.index <= kept || count_ == 0) return;
    line.x.push_back(sample.x);
    line.y.push_back(sample.y);
    kept = sample.index;
  };
  keep(first_);
  for (const auto& [low, high] : stretches_.all()) {
    keep(low.index < high.index ? low : high);
    keep(low.index < high.index ? high : low);
  }
  keep(last_);
  return line;
}

double RollingMean::add(double value) {
  sum_ += value - std::exchange(values_[next_], value);
  count_ = std::max(count_, ++next_);
  if (next_ == values_.size()) {
    next_ = 0;
    // Afresh, so that rounding does not build up.
    sum_ = std::reduce(values_.begin(), values_.end());
  }
  return sum_ / static_cast<double>(count_);
}

Band band_of(std::span<const Line> lines) {
  constexpr int kPieces = 128;
  Band band;
  if (lines.empty()) return band;
  std::vector<double> values(lines.size());
  const auto sort_by = [&](const auto& value_of) {
    std::ranges::transform(lines, values.begin(), value_of);
    std::ranges::sort(values);
  };
  sort_by([](const Line& line) { return line.x.front(); });
  const double first = values[(values.size() - 1) / 2];
  sort_by([](const Line& line) { return line.x.back(); });
  const double last = values[values.size() / 2];
  for (int piece = 0; piece <= (last > first ? kPieces : 0); ++piece) {
    const double x = std::lerp(first, last, static_cast<double>(piece) / kPieces);
    sort_by([&](const Line& line) { return value_at(line, x); });
    band.median.x.push_back(x);
    band.median.y.push_back(quantile(values, 0.5));
    band.low.push_back(quantile(values, 0.25));
    band.high.push_back(quantile(values, 0.75));
  }
  return band;
}

}  // namespace poise::report
