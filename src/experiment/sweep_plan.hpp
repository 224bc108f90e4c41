#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "train/assignments.hpp"
#include "train/config.hpp"
#include "train/supplied.hpp"

namespace poise {

/// Every member of a sweep: each point of a grid of settings, with each of some seeds. Members are
/// numbered point by point.
struct SweepPlan {
  static constexpr std::int64_t kMaxPoints = 10'000;
  static constexpr std::int64_t kMaxMembers = 10'000'000;

  struct Point {
    /// Its value for each of `keys`, as TOML with no quotes.
    std::vector<std::string> values;
    /// With the first seed.
    Config config;
  };

  std::vector<std::string> keys;
  std::vector<Point> points;
  std::int64_t seeds = 10;
  std::int64_t eval_episodes = 100;
  bool keep_runs = false;
  /// Each member plays another() of this, or else this itself. No file holds it.
  std::shared_ptr<External> external;

  /// Crosses `axes`, each "KEY=VALUE,VALUE,...", over `base`. Throws InputError for any bad point.
  void set_grid(const Assignments& base, const std::vector<std::string>& axes);

  /// Has the members play `supplied`. Throws InputError if it does not suit them, or is missing.
  void supply(const std::optional<Supplied>& supplied);

  [[nodiscard]] std::int64_t members() const { return std::ssize(points) * seeds; }
  [[nodiscard]] Config member_config(std::int64_t member) const;

  static SweepPlan read(const std::filesystem::path& folder);

  /// A new one under runs/.
  [[nodiscard]] std::filesystem::path make_default_folder() const;

  /// Makes `folder` this sweep's. Throws InputError if it holds any other work.
  void settle_in(const std::filesystem::path& folder) const;

  /// The file's content, which is equal for equal plans.
  [[nodiscard]] Json json() const;
};

}  // namespace poise
