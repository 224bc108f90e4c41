#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "measure/meter.hpp"
#include "measure/series.hpp"
#include "measure/threads.hpp"

namespace poise::measure {
namespace {

constexpr std::size_t kLeastBatches = 5;
constexpr std::size_t kMostBatches = 20;
constexpr double kSoundMargin = 0.05;

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::optional<Spread> spread_of(const std::vector<double>& values) {
  // Student's t at 97.5%, from one degree of freedom.
  constexpr std::array<double, kMostBatches - 1> kStudent = {
      12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228,
      2.201,  2.179, 2.160, 2.145, 2.131, 2.120, 2.110, 2.101, 2.093};
  if (values.size() < 2) return std::nullopt;
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / (count - 1));
  return Spread{deviation, kStudent[values.size() - 2] * deviation / std::sqrt(count)};
}

bool agree(const std::vector<double>& values) {
  const std::optional<Spread> spread = spread_of(values);
  return values.size() >= kLeastBatches && spread &&
         spread->margin <= kSoundMargin * mean_of(values);
}

}  // namespace

Cost Meter::repeat(const std::function<bool()>& work, const std::filesystem::path& telemetry) {
  // A trial reading gives the period; taken apart, its time does not count toward the work.
  start();
  const double period_s = stop().period_s.value_or(0);
  const double batch_s = std::max(
      {kSoundPeriods * period_s, options_.interval_s, options_.repeat_for_s / kLeastBatches});

  std::vector<double> joules;
  std::vector<double> seconds;
  std::uint64_t runs = 0;
  Cost cost;  // Up to the end of the last whole batch.
  start(telemetry);
  bool going = true;
  while (seconds.size() < kLeastBatches ||
         (seconds.size() < kMostBatches && !joules.empty() && !agree(joules))) {
    const Clock::time_point began = Clock::now();
    double batch_runs = 0;
    for (; going && (batch_runs == 0 || seconds_since(began) < batch_s); ++runs, ++batch_runs)
      going = work();
    if (!going) break;
    const Cost before = std::exchange(cost, read());
    cost.runs = runs;
    seconds.push_back((cost.seconds.value_or(0) - before.seconds.value_or(0)) / batch_runs);
    if (cost.energy_j)
      joules.push_back((*cost.energy_j - before.energy_j.value_or(0)) / batch_runs);
  }

  if (Cost whole = stop(); going || seconds.empty()) {
    cost = std::move(whole);
    cost.runs = runs;
  }
  if (!going)
    cost.notes.emplace_back(seconds.empty() ? "the last run was cut short"
                                            : "the repeats were cut short");
  cost.time_spread_s = spread_of(seconds);
  cost.energy_spread_j = spread_of(joules);
  if (cost.energy_j && !agree(joules)) {
    cost.sound = false;
    cost.notes.push_back(fmt::format("{} batches of runs did not settle within {}%", joules.size(),
                                     100 * kSoundMargin));
  }
  return cost;
}

Cost Meter::stop_or_repeat(const std::function<bool()>& work) {
  Cost first = stop();
  if (!options_.repeats()) return first;
  Cost cost = repeat(work, std::filesystem::path(telemetry_));
  cost.first_run_unix_s = first.started_unix_s;
  return cost;
}

}  // namespace poise::measure
