#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <optional>

#include "measure/meter.hpp"
#include "train/run.hpp"
#include "train/supplied.hpp"

namespace poise {

/// What `poise train`, or Python's learn(), is asked to do.
struct RunRequest {
  Assignments given;
  std::optional<Supplied> supplied;
  std::filesystem::path out;
  /// A run folder to go on with, in place of `out`.
  std::filesystem::path resume;
  /// A policy to start from.
  std::optional<PolicyFile> from;
  int threads = 1;
  /// May refuse a new run's settings, before anything is written.
  std::function<void(const Config&)> check;
};

Run open_run(const RunRequest& request);

/// Run::train, with what this call costs in the summary and the run folder.
Json train_and_measure(const RunRequest& request, Run& run, measure::Meter& meter,
                       const std::atomic<bool>& stop,
                       const std::function<void(const TrainingNews&)>& on_news,
                       const std::function<void(Json&)>& complete = {});

}  // namespace poise
