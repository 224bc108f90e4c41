#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "measure/channel.hpp"

namespace poise::measure {

/// A span of time, in seconds from the first reading.
struct Window {
  double from = 0;
  double to = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool holds(double time) const { return time >= from && time <= to; }
};

/// A figure is sound once it spans this many of its sensor's periods.
inline constexpr double kSoundPeriods = 10;

/// One channel's readings within a window, summed up in fixed memory.
class Series {
 public:
  Series(const Channel& channel, Window window)
      : method_(channel.method),
        period_s_(channel.period_s),
        wrap_j_(channel.wrap_j),
        window_(window) {}

  /// Times never go back. Readings that share one are averaged.
  void add(double time, double value) {
    if (method_ == Method::kCounter) return add_count(time, value);
    if (time != time_) begin_step(time);
    point_sum_ += value;
    ++point_count_;
    value_ = point_count_ == 1 ? value : point_sum_ / point_count_;
    open_area_ = area(method_ == Method::kSampled ? previous_value_ : value_, value_);
    latest_ = value;
    if (!window_.holds(time)) return;
    if (count_++ == 0) first_ = {time, value};
    sum_ += value;
    peak_ = std::max(peak_, value);
  }

  /// Says when the step began that the first kMeanOfStep reading covers.
  void begin_at(double time) { time_ = time; }

  /// Carries the first and last sampled readings out to the span's edges, if within `reach`.
  void hold_to_edges(Window span, double reach);

  /// The last value; for a counter, the power over its last few periods.
  [[nodiscard]] double latest() const { return latest_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double integral() const { return closed_area_ + open_area_; }
  [[nodiscard]] double covered_s() const { return covered_s_; }
  [[nodiscard]] double mean_step_s() const { return steps_ > 0 ? step_sum_ / steps_ : 0; }
  [[nodiscard]] double longest_step_s() const { return longest_step_; }
  [[nodiscard]] int resets() const { return resets_; }
  /// Of a counter whose period is not known, and which is read more often than it changes: how
  /// often it did change.
  [[nodiscard]] std::optional<std::uint64_t> ticks() const {
    return standstills_ > 0 && changes_ > 0 ? std::optional(changes_) : std::nullopt;
  }
  /// The plain mean of evenly spaced samples, as loggers print it; else weighted by time.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double peak() const { return std::max(mean(), peak_); }

 private:
  struct Point {
    double time = 0;
    double value = 0;
  };

  void begin_step(double time) {
    closed_area_ += open_area_;
    const double step = time - time_;
    const double from = std::max(time_, window_.from);
    const double to = std::min(time, window_.to);
    inside_s_ = step > 0 && to > from ? to - from : 0;  // The step is NaN before the first reading.
    if (inside_s_ > 0) {
      middle_ = inside_s_ == step ? 0.5 : (from + inside_s_ / 2 - time_) / step;
      covered_s_ += inside_s_;
      steps_ += 1;
      step_sum_ += step;
      step_squares_ += step * step;
      longest_step_ = std::max(longest_step_, step);
    }
    previous_value_ = value_;
    time_ = time;
    point_sum_ = point_count_ = 0;
  }

  /// Under the straight line of the present step, as far as that lies in the window.
  [[nodiscard]] double area(double start, double end) const {
    return inside_s_ * (start + (end - start) * middle_);
  }

  void add_count(double time, double joules);
  void learn_resolution(double spent);

  Method method_;
  double period_s_;
  double wrap_j_;
  Window window_;

  double time_ = kNoReading;
  double value_ = 0;
  double previous_value_ = 0;
  double point_sum_ = 0;
  double point_count_ = 0;
  double inside_s_ = 0;  ///< Of the present step.
  double middle_ = 0;    ///< Where the middle of that part lies in the step, from 0 to 1.
  double open_area_ = 0;
  double closed_area_ = 0;
  double covered_s_ = 0;

  std::uint64_t count_ = 0;
  double sum_ = 0;
  double peak_ = -std::numeric_limits<double>::infinity();
  double latest_ = kNoReading;
  Point first_;
  double steps_ = 0;
  double step_sum_ = 0;
  double step_squares_ = 0;
  double longest_step_ = 0;

  double recent_j_ = 0;
  double recent_s_ = 0;
  int resets_ = 0;

  std::uint64_t changes_ = 0;
  std::uint64_t standstills_ = 0;
  double last_change_j_ = 0;
  double tick_j_ = 0;  ///< The least by which the counter has shown that it can change.
};

}  // namespace poise::measure
