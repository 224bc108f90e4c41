#include "tabular/time_column.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/names.hpp"
#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

struct TimeUnit {
  int exponent;
  int factor;
};
constexpr std::array<std::string_view, 6> kUnitNames = {"ns", "us", "ms", "s", "min", "h"};
constexpr std::array<TimeUnit, 6> kUnits = {{{0, 1}, {3, 1}, {6, 1}, {9, 1}, {10, 6}, {11, 36}}};

/// From 2001 to 2096: narrow enough that no two units can be confused.
bool is_unix_time(double value, TimeUnit unit) {
  const double seconds = value * unit.factor * std::pow(10.0, unit.exponent - 9);
  return seconds >= 1e9 && seconds < 4e9;
}

/// Leaves room to subtract any two.
constexpr std::int64_t kMaxNs = INT64_MAX / 2;

}  // namespace

TimeBase base_of(const Stamp& stamp) {
  if (!stamp.has_date) return TimeBase::kTimeOfDay;
  return stamp.has_zone ? TimeBase::kUtc : TimeBase::kLocal;
}

std::int64_t on_nearest_day(std::int64_t clock_ns, std::int64_t previous_ns) {
  return clock_ns + kDayNs * std::llround(static_cast<double>(previous_ns - clock_ns) / kDayNs);
}

TimeColumn::TimeColumn(const TableReader& table, std::size_t column, const TimeOptions& options)
    : column_(column) {
  if (!options.date_order.empty()) {
    constexpr std::array<std::string_view, 2> kOrders = {"dmy", "mdy"};
    order_ = find_name("date order", options.date_order, kOrders) == 0 ? DateOrder::kDayFirst
                                                                       : DateOrder::kMonthFirst;
  }
  for (const Row& row : table.sample()) {
    if (const auto quantity = parse_quantity(row[column], table.decimal_mark())) {
      judge_numbers(table, plain_number(quantity->number).value_or(0), options.unit);
      return;
    }
    if (const auto stamp = parse_stamp(row[column])) {
      stamps_ = true;
      base_ = base_of(*stamp);
      if (stamp->order_open && order_ == DateOrder::kUnknown) judge_date_order(table, row[column]);
      return;
    }
  }
  // No sampled cell holds a time. One may come later, and read() names any that is bad.
  if (!options.unit.empty() || !table.unit(column).empty())
    judge_numbers(table, 0, options.unit);
  else
    stamps_ = true;
}

void TimeColumn::judge_numbers(const TableReader& table, double first, const std::string& unit) {
  std::size_t index = std::ranges::find(kUnitNames, table.unit(column_)) - kUnitNames.begin();
  if (!unit.empty()) index = find_name("time unit", known_unit(unit).value_or(unit), kUnitNames);
  if (index == kUnits.size()) {
    const auto fits = [&](TimeUnit candidate) {
      return candidate.factor == 1 && is_unix_time(first, candidate);
    };
    index = std::ranges::find_if(kUnits, fits) - kUnits.begin();
  }
  if (index == kUnits.size()) {
    throw InputError(
        "{}: the unit of {} is not stated; put it in the header, as in time_s or 'Time (ms)', or "
        "give --time-unit",
        table.lines().name(), table.label(column_));
  }
  exponent_ = kUnits[index].exponent;
  factor_ = kUnits[index].factor;
  if (is_unix_time(first, kUnits[index])) base_ = TimeBase::kUtc;
}

void TimeColumn::judge_date_order(const TableReader& table, std::string_view first) {
  for (const Row& row : table.sample()) {
    const auto stamp = parse_stamp(row[column_]);
    if (!stamp || std::max(stamp->day, stamp->month) <= 12) continue;
    order_ = stamp->day > 12 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
    return;
  }
  throw InputError(
      "{}: '{}' in {} may have the day or the month first; give --date-order dmy or mdy",
      table.lines().name(), shown(first), table.label(column_));
}

std::optional<std::int64_t> TimeColumn::read(const TableReader& table) {
  if (stamps_) return read_stamp(table);
  auto ticks = scaled_integer(table.cell(column_), exponent_, table.decimal_mark());
  if (!ticks) {
    const auto text = table.number_text(column_);
    if (!text) return std::nullopt;
    ticks = scaled_integer(*text, exponent_);
  }
  std::int64_t ns = 0;
  if (!ticks || __builtin_mul_overflow(*ticks, factor_, &ns) || std::abs(ns) > kMaxNs) {
    table.fail("'{}' in {} is over 146 years; is the unit right?", shown(table.cell(column_)),
               table.label(column_));
  }
  return ns;
}

std::optional<std::int64_t> TimeColumn::read_stamp(const TableReader& table) {
  const std::string_view text = table.cell(column_);
  const auto stamp = parse_stamp(text);
  if (!stamp && is_missing(text)) return std::nullopt;
  auto ns = stamp ? stamp->ns(order_) : std::nullopt;
  if (!ns || std::abs(*ns) > kMaxNs)
    table.fail("'{}' in {} is not a date or time", shown(text), table.label(column_));
  if (base_of(*stamp) != base_ || (stamp->order_open && order_ == DateOrder::kUnknown)) {
    table.fail("'{}' in {} is not written like the first time", shown(text), table.label(column_));
  }
  if (base_ == TimeBase::kTimeOfDay) {
    if (previous_) ns = on_nearest_day(*ns, *previous_);
    previous_ = ns;
  }
  return ns;
}

}  // namespace poise::tabular
