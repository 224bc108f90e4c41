#include "measure/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace poise::measure {

Ledger::Ledger(std::vector<Channel> channels, Total total, Window window)
    : channels_(std::move(channels)), total_(std::move(total)), window_(window) {
  series_.reserve(channels_.size());
  for (const Channel& channel : channels_) series_.emplace_back(channel, window);
}

void Ledger::add(double time, std::span<const double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) series_[i].add(time, values[i]);
  }
  // Rails may be read in different rows, so each counts with its last value.
  double sum = 0;
  bool fresh = false;
  for (const std::size_t i : total_.channels) {
    if (std::isnan(series_[i].latest())) continue;
    sum += series_[i].latest();
    fresh |= !std::isnan(values[i]);
  }
  power_w_ = fresh ? sum : kNoReading;
  if (!window_.holds(time)) return;
  ++rows_;
  if (fresh) peak_w_ = std::max(peak_w_, sum);
}

void Ledger::begin_at(double time) {
  for (std::size_t i = 0; i < series_.size(); ++i) {
    if (channels_[i].method == Method::kMeanOfStep) series_[i].begin_at(time);
  }
}

void Ledger::hold_to_edges(double seconds, double interval_s) {
  interval_s_ = interval_s;
  for (std::size_t i = 0; i < series_.size(); ++i)
    series_[i].hold_to_edges({0, seconds}, 2 * period_s(i));
}

double Ledger::energy_j() const {
  double joules = 0;
  for (const std::size_t i : total_.channels) joules += series_[i].integral();
  return std::ranges::any_of(total_.channels, [&](std::size_t i) { return series_[i].count() > 0; })
             ? joules
             : kNoReading;
}

double Ledger::period_s(std::size_t channel) const {
  if (const auto ticks = series_[channel].ticks())
    return series_[channel].covered_s() / static_cast<double>(*ticks);
  // A live counter is read at the very edges. All else is only as fine as its readings.
  if (interval_s_ > 0 && channels_[channel].method == Method::kCounter)
    return channels_[channel].period_s;
  return std::max(channels_[channel].period_s,
                  interval_s_ > 0 ? interval_s_ : series_[channel].mean_step_s());
}

std::string Ledger::too_coarse(std::size_t channel, double seconds) const {
  const Series& series = series_[channel];
  if (const auto ticks = series.ticks(); ticks && static_cast<double>(*ticks) < kSoundPeriods) {
    return fmt::format(
        "the counter of {} moved only {} time(s) in {:.3g} s, by {:.4g} J in all, so the energy is "
        "unknown: log the power, or measure until it has moved {} times",
        channels_[channel].name, *ticks, seconds, series.integral(), kSoundPeriods);
  }
  if (seconds >= period_s(channel)) return {};
  return fmt::format(
      "{:.3g} s is shorter than the sensor's period of {:.3g} s, so the energy is unknown", seconds,
      period_s(channel));
}

std::optional<double> Ledger::energy_of(std::size_t channel, double seconds) const {
  const Series& series = series_[channel];
  const bool stuck = channels_[channel].method == Method::kCounter && series.integral() == 0;
  if (channels_[channel].kind != Kind::kPower || series.covered_s() <= 0 || stuck ||
      !too_coarse(channel, seconds).empty())
    return std::nullopt;
  return series.integral();
}

Cost Ledger::cost(std::optional<double> seconds) const {
  Cost cost{.seconds = seconds, .samples = rows_};
  for (std::size_t i = 0; i < series_.size(); ++i) {
    const std::optional<double> energy = energy_of(i, seconds.value_or(0));
    if (std::isnan(series_[i].mean()) || (channels_[i].method == Method::kCounter && !energy))
      continue;
    cost.channels.push_back({channels_[i], series_[i].mean(), series_[i].peak(), energy,
                             std::ranges::count(total_.channels, i) > 0});
  }
  if (!total_.channels.empty()) {
    add_total(cost);
  } else if (!total_.scope.empty()) {
    cost.notes.push_back(total_.scope);
  }
  return cost;
}

void Ledger::add_total(Cost& cost) const {
  cost.scope = total_.scope;
  const std::size_t slowest =
      std::ranges::max(total_.channels, {}, [&](std::size_t i) { return period_s(i); });
  const double period = period_s(slowest);
  if (period > 0) cost.period_s = period;
  const double seconds = cost.seconds.value_or(0);
  if (std::string why = too_coarse(slowest, seconds); seconds > 0 && !why.empty()) {
    cost.notes.push_back(std::move(why));
    return;
  }

  double joules = 0;
  double watts = 0;
  for (const ChannelSummary& rail : cost.channels) {
    if (!rail.counted) continue;
    joules += rail.energy_j.value_or(0);
    watts += rail.mean;
    cost.mean_power_w = watts;
  }
  for (const std::size_t i : total_.channels) judge_rail(i, cost);
  if (cost.mean_power_w && watts <= 0) {
    cost.notes.push_back(
        fmt::format("the power reads {:.3g} W: the sensor is unplugged or reversed", watts));
    cost.mean_power_w.reset();
  }
  if (!cost.mean_power_w) return;
  cost.peak_power_w = std::max(peak_w_, watts);
  if (joules <= 0) return;
  cost.energy_j = joules;
  cost.sound = series_[slowest].ticks() || seconds >= kSoundPeriods * period;
  if (!cost.sound) {
    cost.notes.push_back(fmt::format(
        "{:.3g} s is under {} of the sensor's periods of {:.3g} s, so the energy is rough", seconds,
        kSoundPeriods, period));
  }
}

void Ledger::judge_rail(std::size_t channel, Cost& cost) const {
  const Series& series = series_[channel];
  const std::string& name = channels_[channel].name;
  const double missing_s = cost.seconds.value_or(0) - series.covered_s();
  const double step_s = std::max(interval_s_, series.mean_step_s());
  const auto lacks = [&](std::string note) {
    cost.partial = true;
    cost.notes.push_back(std::move(note));
  };
  if (series.resets() > 0) {
    lacks(fmt::format("{} stepped back {} time(s) without wrapping; {:.3g} s are left out", name,
                      series.resets(), missing_s));
  } else if (std::isnan(series.mean())) {
    lacks(fmt::format("{} gave no reading", name));
  } else if (channels_[channel].method == Method::kCounter && series.integral() == 0) {
    lacks(fmt::format(
        "the counter of {} did not move: it is stuck, or too coarse for so short a time", name));
  } else if (missing_s > std::min(step_s, 0.01 * series.covered_s()) + 1e-6 &&
             missing_s > step_s / 2) {
    lacks(fmt::format("{} gave no reading for {:.3g} s, which are left out", name, missing_s));
  }
  // Measured against the other steps, so that one long gap cannot hide in the mean.
  const double longest = series.longest_step_s();
  const double others =
      (series.covered_s() - longest) / std::max(1.0, series.covered_s() / series.mean_step_s() - 1);
  if (channels_[channel].method == Method::kSampled && others > 0 &&
      longest > kSoundPeriods * std::max({others, interval_s_, channels_[channel].period_s})) {
    cost.notes.push_back(
        fmt::format("{} has a gap of {:.3g} s, bridged by a straight line", name, longest));
  }
}

}  // namespace poise::measure
