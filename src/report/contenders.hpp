#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/statistics.hpp"
#include "report/page.hpp"
#include "report/records.hpp"

namespace poise::report {

/// One of the groups that a page compares, with its medians over seeds.
struct Contender {
  Group group;
  std::string label;
  /// Whether it stands apart from an earlier one only because they share a seed.
  bool rerun = false;
  /// Runs that failed count as the slowest and the worst, so these two may not be finite.
  Estimate steps_to_solve{};
  double policy_return = 0;
  std::optional<double> steps;
  std::optional<double> seconds;
  std::optional<double> energy_j;

  [[nodiscard]] Json setting(const std::string& key) const {
    return group.settings.value(key, Json());
  }
};

/// Runs join those of other seeds that have the same settings, kernels, threads and kind of
/// machine. A sweep's points stay apart.
std::vector<Contender> contenders_in(std::span<const Record> records);

/// Headlines and a table on how far apart they are in time and energy, and where each ran.
void add_side_by_side(Page& page, std::span<const Contender> all);

/// What each learned.
Table results_table(std::span<const Contender> all);

}  // namespace poise::report
