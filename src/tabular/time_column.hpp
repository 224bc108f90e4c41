#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tabular/stamp.hpp"
#include "tabular/table_reader.hpp"

namespace poise::tabular {

/// What a time counts from.
enum class TimeBase : std::uint8_t {
  kElapsed,    ///< A start that the file does not name.
  kUtc,        ///< 1970 in UTC.
  kLocal,      ///< 1970 on the writer's wall clock, whose zone the file does not name.
  kTimeOfDay,  ///< The midnight before the first row, on the writer's wall clock.
};

TimeBase base_of(const Stamp& stamp);

/// A time of day on the day that puts it nearest to the time before, so that midnight is crossed
/// but a small step back is no new day.
std::int64_t on_nearest_day(std::int64_t clock_ns, std::int64_t previous_ns);

/// What the user says where the file does not. Messages name these --time-unit and --date-order.
struct TimeOptions {
  std::string unit;        ///< ns, us, ms, s, min or h. Overrides the header.
  std::string date_order;  ///< dmy or mdy.
};

/// Reads one column of instants or durations as exact nanoseconds.
///
/// Numbers take their unit from the options, the header or the cells. Without one, only Unix time
/// (told by its size, from seconds to nanoseconds) is accepted. Times of day carry on past
/// midnight.
class TimeColumn {
 public:
  /// Throws InputError if the unit or the order of day and month cannot be known.
  TimeColumn(const TableReader& table, std::size_t column, const TimeOptions& options = {});

  /// The time in the table's current row; empty if the cell is missing.
  std::optional<std::int64_t> read(const TableReader& table);

  [[nodiscard]] TimeBase base() const { return base_; }

 private:
  void judge_numbers(const TableReader& table, double first, const std::string& unit);
  void judge_date_order(const TableReader& table, std::string_view first);
  std::optional<std::int64_t> read_stamp(const TableReader& table);

  std::size_t column_;
  TimeBase base_ = TimeBase::kElapsed;
  bool stamps_ = false;
  int exponent_ = 9;  ///< A unit is `factor_` x 10^`exponent_` ns.
  std::int64_t factor_ = 1;
  DateOrder order_ = DateOrder::kUnknown;
  std::optional<std::int64_t> previous_;
};

}  // namespace poise::tabular
