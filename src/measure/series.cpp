#include "measure/series.hpp"

namespace poise::measure {

void Series::add_count(double time, double joules) {
  if (window_.holds(time)) ++count_;
  if (time == time_) return;
  const double step = time - time_;
  begin_step(time);
  value_ = joules;
  open_area_ = 0;
  if (std::isnan(step)) return;

  double spent = joules - previous_value_;
  if (spent < 0) {
    // A reset also steps back. It shows as a wrap that would need an absurd power.
    constexpr double kAbsurdWatts = 10'000;
    spent += wrap_j_;
    if (spent < 0 || spent > step * std::max(kAbsurdWatts, 10 * peak_)) {
      resets_ += inside_s_ > 0 ? 1 : 0;
      covered_s_ -= inside_s_;
      return;
    }
  }
  open_area_ = spent * (inside_s_ / step);
  if (period_s_ == 0) {
    const bool had_changed = changes_ > 0;
    learn_resolution(spent);
    // What the first change holds may have been spent over any time before it.
    if (!had_changed) return;
  }

  // Power is taken from one change to another, far enough apart that the counter's own steps do
  // not show as peaks.
  recent_j_ += spent;
  recent_s_ += step;
  if (spent == 0 || recent_s_ < kSoundPeriods * period_s_ || recent_j_ < kSoundPeriods * tick_j_)
    return;
  latest_ = recent_j_ / recent_s_;
  recent_j_ = recent_s_ = 0;
  if (inside_s_ > 0) peak_ = std::max(peak_, latest_);
}

void Series::learn_resolution(double spent) {
  if (inside_s_ > 0) ++(spent > 0 ? changes_ : standstills_);
  if (spent == 0) return;
  // Every change is a whole number of ticks, and so is the difference between two.
  const double rounding_j = 1e-12 * std::abs(value_);
  for (const double ticks_j : {spent, std::abs(spent - last_change_j_)}) {
    if (ticks_j > rounding_j && (tick_j_ == 0 || ticks_j < tick_j_)) tick_j_ = ticks_j;
  }
  last_change_j_ = spent;
}

void Series::hold_to_edges(Window span, double reach) {
  if (method_ != Method::kSampled || count_ == 0) return;
  for (const auto& [gap, value] :
       {Point{first_.time - span.from, first_.value}, Point{span.to - time_, value_}}) {
    if (gap > reach) continue;
    closed_area_ += gap * value;
    covered_s_ += gap;
  }
}

double Series::mean() const {
  constexpr double kEvenSpread = 0.3;  // Whole-second stamps on a 2.5 s logger spread by 0.2.
  const bool even =
      steps_ * step_squares_ <= (1 + kEvenSpread * kEvenSpread) * step_sum_ * step_sum_;
  const bool plain = method_ != Method::kCounter && count_ > 0 &&
                     (covered_s_ == 0 || (even && method_ == Method::kSampled));
  if (plain) return sum_ / static_cast<double>(count_);
  return covered_s_ > 0 ? integral() / covered_s_ : kNoReading;
}

}  // namespace poise::measure
