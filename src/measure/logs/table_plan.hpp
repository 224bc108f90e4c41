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

/// Which of a table's columns hold what.
struct TablePlan {
  struct Source {
    Channel channel;
    std::size_t column;
    double scale = 1;
  };
  /// A power that is the product of two sources.
  struct Product {
    Channel channel;
    std::size_t voltage;
    std::size_t current;
  };

  std::string format;
  std::optional<std::size_t> time;
  tabular::TimeOptions time_options;
  std::vector<Source> sources;
  std::optional<Product> product;
  std::vector<std::string> notes;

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

/// What turns a number in `unit` (its short form) into `base`: "w", "v", "a" or "j".
std::optional<double> unit_scale(std::string_view unit, std::string_view base);

}  // namespace poise::measure
