#include "train/config.hpp"

#include <algorithm>

namespace poise {

DqnSettings Config::dqn_settings() const {
  DqnSettings settings = dqn;
  settings.value = value;
  settings.explore = explore;
  settings.shape.hidden = {};
  std::ranges::copy(hidden, settings.shape.hidden.begin());
  return settings;
}

TabularSettings Config::tabular_settings() const {
  constexpr int kMaxBucketsPerAction = 3;
  TabularSettings settings = tabular;
  settings.value = value;
  settings.explore = explore;
  settings.sarsa = algo == Algo::kSarsa;
  // Past actions follow the observed values. Two need only their sign told apart.
  settings.shape.buckets.fill(is_rig() ? std::min(rig.force_levels - 1, kMaxBucketsPerAction) : 2);
  if (settings.shape.tilings == 1) {
    for (int& count : settings.shape.buckets) ++count;
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    settings.shape.buckets[i] = buckets[buckets.size() == 1 ? 0 : i];
  }
  return settings;
}

}  // namespace poise
