#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "report/curves.hpp"
#include "support/json.hpp"

/// Reads the folders of runs and sweeps, in memory that does not grow with a run's length.
namespace poise::report {

/// What one seed came to.
struct Member {
  std::optional<bool> solved;
  std::optional<double> steps_to_solve;
  /// Of a run's best validation, or of a sweep's evaluation.
  std::optional<double> policy_return;
  std::optional<double> steps;
  std::optional<double> seconds;
};

/// Runs that differ only in their seed.
struct Group {
  /// The run or sweep that it came from; of several runs, the first.
  std::string source;
  /// For a point of a sweep, the values that set it apart.
  std::optional<std::string> point;
  Json settings;
  Json machine;
  std::vector<Member> members;
  /// Mean return by step. Of a huge sweep, only some members'.
  std::vector<Line> curves;
};

/// A measured stretch of work. A run that was resumed, or a sweep in shards, has several.
struct Sitting {
  std::string name;
  std::filesystem::path folder;
  Json machine;
  Json cost;
};

struct Training {
  std::size_t window = 0;
  Envelope returns;
  Envelope mean_returns;
  Envelope epsilons;
  Envelope losses;
  Envelope mean_losses;
  Envelope validation_returns;
  Envelope validation_successes;
};

// NOLINTNEXTLINE(bugprone-exception-escape): a null Json throws nothing.
struct Record {
  std::string name;
  std::filesystem::path folder;
  /// Null for a run that has not yet saved one.
  Json summary;
  /// One for a run, and one for each point of a sweep.
  std::vector<Group> groups;
  /// The latest is last.
  std::vector<Sitting> sittings;
  /// Only for a run.
  std::optional<Training> training;
  /// What was damaged or incomplete, but left the rest usable.
  std::vector<std::string> warnings;
};

bool holds_record(const std::filesystem::path& folder);

/// Throws InputError if the folder holds no run or sweep, or one too damaged to report.
Record read_record(const std::filesystem::path& folder);

/// The value at a path of keys, such as "/best_validation/step"; null if there is none.
Json field(const Json& json, const std::string& path);
std::optional<double> number_in(const Json& json, const std::string& path);

}  // namespace poise::report
