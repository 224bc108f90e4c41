#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "report/curves.hpp"
#include "support/json.hpp"

/// Reads runs, sweeps and measured commands, in memory that does not grow with a run's length.
namespace poise::report {

/// What one seed came to.
struct Member {
  std::optional<bool> solved;
  std::optional<double> steps_to_solve;
  /// Of a run's best validation, or of a sweep's evaluation.
  std::optional<double> policy_return;
  std::optional<double> steps;
  std::optional<double> seconds;
  /// Half the 95% interval of that, if it is the mean of repeats.
  std::optional<double> margin_s;
  /// Only if all of its work was measured.
  std::optional<double> energy_j;
  bool rough = false;
};

/// Runs that differ only in their seed, or a command that `poise measure` ran.
struct Group {
  /// The run or sweep that it came from; of several runs, the first.
  std::string source;
  /// For a point of a sweep, the values that set it apart.
  std::optional<std::string> point;
  /// Empty for a command.
  Json settings;
  /// With a run's kernels and threads.
  Json machine;
  /// What its members' energy covers.
  std::string scope;
  std::vector<Member> members;
  /// Mean return by step. Of a huge sweep, only some members'.
  std::vector<Line> curves;

  [[nodiscard]] bool is_command() const { return settings.empty(); }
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
  /// One for a run or command, and one for each point of a sweep.
  std::vector<Group> groups;
  /// The latest is last.
  std::vector<Sitting> sittings;
  /// Only for a run.
  std::optional<Training> training;
  /// What was damaged or incomplete, but left the rest usable.
  std::vector<std::string> warnings;
};

/// Whether it is the folder of a run or sweep, or a file that `poise measure --out` saved.
bool holds_record(const std::filesystem::path& path);

/// Throws InputError if it is none of those, or too damaged to report.
Record read_record(const std::filesystem::path& path);

/// The value at a path of keys, such as "/best_validation/step"; null if there is none.
Json field(const Json& json, const std::string& path);
std::optional<double> number_in(const Json& json, const std::string& path);

/// Over how many repeats of the work a cost is the mean; empty if the work was done once.
std::optional<double> repeats_in(const Json& cost);

}  // namespace poise::report
