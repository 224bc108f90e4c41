#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>

#include "experiment/sweep_plan.hpp"
#include "support/append_log.hpp"
#include "support/stopwatch.hpp"

namespace poise {

/// A file with one line of JSON for each finished member. Each process appends to its own, so
/// shards can share a folder.
class Journal {
 public:
  /// Drops a last line that a crash cut short.
  Journal(const std::filesystem::path& folder, const std::string& name);

  /// For any thread.
  void add(const Json& record);
  void sync() { log_.sync(); }

 private:
  std::mutex mutex_;
  AppendLog log_;
  Stopwatch since_sync_;
};

/// Calls visit(member, record) once for each member that a journal in the folder has.
void read_journals(const std::filesystem::path& folder, const SweepPlan& plan,
                   const std::function<void(std::int64_t, const Json&)>& visit);

/// Which members the folder's journals have.
std::vector<bool> finished_members(const std::filesystem::path& folder, const SweepPlan& plan);

/// Copies into `folder` the results that `sources` have and it lacks. Returns their common plan.
SweepPlan merge_sweeps(const std::vector<std::filesystem::path>& sources,
                       const std::filesystem::path& folder);

/// Writes results.csv and summary.json from the journals, and returns the summary.
Json summarise_sweep(const std::filesystem::path& folder, const SweepPlan& plan);

}  // namespace poise
