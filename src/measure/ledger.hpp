#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "measure/channel.hpp"
#include "measure/cost.hpp"
#include "measure/series.hpp"

namespace poise::measure {

/// Turns rows of readings, live or logged, into energy, means and peaks, in fixed memory.
class Ledger {
 public:
  Ledger(std::vector<Channel> channels, Total total, Window window = {});

  /// One value for each channel, kNoReading where there is none. Times never go back.
  void add(double time, std::span<const double> values);

  /// Says when the step began that the first row's kMeanOfStep readings cover.
  void begin_at(double time);

  /// For live readings, which cannot fall exactly on a run's edges: see Series::hold_to_edges.
  void hold_to_edges(double seconds, double interval_s);

  [[nodiscard]] const std::vector<Channel>& channels() const { return channels_; }
  [[nodiscard]] const Series& series(std::size_t channel) const { return series_[channel]; }
  /// The total so far, and the total's power in the last row; kNoReading if it has none.
  [[nodiscard]] double energy_j() const;
  [[nodiscard]] double power_w() const { return power_w_; }

  /// `seconds` is the window's length; without it there is no energy.
  [[nodiscard]] Cost cost(std::optional<double> seconds) const;

 private:
  [[nodiscard]] double period_s(std::size_t channel) const;
  [[nodiscard]] std::optional<double> energy_of(std::size_t channel, double seconds) const;
  /// Why the channel can say nothing about a window of this length; empty if it can.
  [[nodiscard]] std::string too_coarse(std::size_t channel, double seconds) const;
  void add_total(Cost& cost) const;
  void judge_rail(std::size_t channel, Cost& cost) const;

  std::vector<Channel> channels_;
  Total total_;
  Window window_;
  std::vector<Series> series_;
  std::uint64_t rows_ = 0;
  double interval_s_ = 0;
  double power_w_ = kNoReading;
  double peak_w_ = 0;
};

}  // namespace poise::measure
