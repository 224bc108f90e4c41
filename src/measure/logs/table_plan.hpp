#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/channel.hpp"
#include "measure/log.hpp"
#include "tabular/table_reader.hpp"
#include "tabular/time_column.hpp"

namespace poise::measure {

/// Meters round a little past 1.
inline constexpr double kMaxPowerFactor = 1.1;

/// Which of a table's columns hold what.
struct TablePlan {
  struct Source {
    Channel channel;
    std::size_t column;
    double scale = 1;
  };
  /// A power that is the product of two sources, and of a power factor if there is one.
  struct Product {
    std::size_t current;
    std::optional<std::size_t> voltage;
    double volts = 0;  ///< Where no source gives them.
    std::optional<std::size_t> factor_column;
    double factor_scale = 1;
  };

  std::string format;
  std::optional<std::size_t> time;
  tabular::TimeOptions time_options;
  std::vector<Source> sources;
  std::optional<Product> product;
  std::vector<std::string> notes;
  bool apparent = false;  ///< The power may be well above the real one.

  /// turbostat: only the rows with "-" in this column sum up the machine.
  std::optional<std::size_t> summary_mark;
  /// nvidia-smi: each row is of the device named in this column, and `sources` repeat for each.
  std::optional<std::size_t> device;
  std::vector<std::string> devices;
};

/// The plan for a table that a known tool wrote.
std::optional<TablePlan> plan_known_table(const tabular::TableReader& table);

/// The plan for any other table, from the names and units of its columns and the user's choices.
TablePlan plan_meter_table(const tabular::TableReader& table, const ColumnChoices& choices);

/// Sets the plan's time from the user's choice, or else, if it has none yet, from the columns.
void plan_time(const tabular::TableReader& table, const ColumnChoices& choices, TablePlan& plan);

/// The largest magnitude in the column's first rows.
double largest_in_sample(const tabular::TableReader& table, std::size_t column);

/// What turns a number in `unit` (its short form) into `base`: "w", "v", "a" or "j".
std::optional<double> unit_scale(std::string_view unit, std::string_view base);

}  // namespace poise::measure
