#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "train/assignments.hpp"

namespace poise {

struct StudyOptions {
  /// On top of each learner's settings. They name the environment and the seed.
  Assignments given;
  /// Which learners to run; all if empty.
  std::vector<std::string> only;
  /// The share of the study's episodes to run. Its schedules shrink in step.
  double share = 1;
  int threads = 1;
  /// Called now and then with the learner that is running and the share of its run that is done.
  std::function<void(const std::string&, double)> on_progress;
};

/// The 2024 study's experiment: each of its learners on each back end, and Poise's defaults beside
/// them. Returns one object for each run that finished before `stop` was set.
Json run_study(const StudyOptions& options, const std::atomic<bool>& stop);

}  // namespace poise
