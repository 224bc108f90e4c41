#pragma once

#include <algorithm>
#include <array>

namespace poise {

/// Decides whether a repeated job runs faster shared or alone, by trying both now and then.
///
/// Sharing moves the weights between caches at every update. Between cores on one die that can
/// halve the time; between dies, or with a core taken by other work, it can double it.
class Pacer {
 public:
  [[nodiscard]] bool share() const {
    return phase_ == kShared || (phase_ == kSettled && shared_won_);
  }

  /// Takes the time of a job that ran as share() said.
  void record(double seconds) {
    if (phase_ == kSettled) {
      settled_for_ -= seconds;
      if (settled_for_ <= 0) *this = {};
      return;
    }
    spent_[phase_] += seconds;
    // The first jobs of a trial wake threads and fill caches.
    if (++jobs_ > kWarmUpJobs) timed_[phase_] += seconds;
    const bool lost_already = phase_ == kShared && timed_[kShared] > timed_[kAlone];
    if (jobs_ < kTrialJobs && !lost_already) return;
    jobs_ = 0;
    phase_ = phase_ == kAlone ? kShared : kSettled;
    shared_won_ = !lost_already;
    settled_for_ = kSettledPerTrial * std::max(spent_[kAlone], spent_[kShared]);
  }

 private:
  enum Phase { kAlone, kShared, kSettled };
  static constexpr int kWarmUpJobs = 2;
  static constexpr int kTrialJobs = 10;
  static constexpr double kSettledPerTrial = 40;

  Phase phase_ = kAlone;
  int jobs_ = 0;
  std::array<double, 2> spent_{};
  std::array<double, 2> timed_{};
  bool shared_won_ = false;
  double settled_for_ = 0;
};

}  // namespace poise
