#include <algorithm>
#include <array>
#include <optional>

#include "power/traces/formats.hpp"
#include "support/names.hpp"
#include "tabular/number.hpp"
#include "tabular/stamp.hpp"

namespace poise::power {
namespace {

using tabular::TableReader;
using ColumnIndex = std::optional<std::size_t>;

/// typeperf and Performance Monitor title their first column "(PDH-CSV 4.0) (zone)(offset)".
bool is_pdh(const TableReader& table) { return table.columns()[0].title.starts_with("(PDH-"); }

/// The only column that `matches`, if any; several are refused, naming `option`.
ColumnIndex only_column(const TableReader& table, std::string_view option, const auto& matches) {
  ColumnIndex found;
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    if (!matches(table.columns()[column])) continue;
    if (found) {
      throw InputError("{}: both {} and {} would do; choose one with {}", table.lines().name(),
                       table.label(*found), table.label(column), option);
    }
    found = column;
  }
  return found;
}

bool names_duration(const tabular::Column& column) {
  constexpr std::array<std::string_view, 7> kNames = {
      "dur", "service", "service time", "busy time", "response", "response time", "latency"};
  const bool busy_for = column.name == "busy" && column.unit.ends_with('s');
  return column.has_word("duration") || busy_for ||
         (std::ranges::count(kNames, column.name) > 0 && column.unit != "%");
}

std::size_t time_column_of(const TableReader& table, const TraceOptions& options) {
  if (!options.time_column.empty()) return table.choose(options.time_column);
  if (!table.has_header() || table.columns().size() == 1 || is_pdh(table)) return 0;
  ColumnIndex found =
      table.find({"time", "timestamp", "time stamp", "arrival", "arrival time", "start",
                  "start time", "datetime", "date time", "t", "ts", "date", "elapsed", "seconds"});
  if (found) return *found;
  found = only_column(table, "--time-column", [](const tabular::Column& column) {
    return (column.has_word("time") || column.has_word("timestamp")) && !names_duration(column) &&
           !column.has_word("end") && !column.has_word("idle");
  });
  if (found) return *found;
  throw InputError("{} has no column of times; name one time_s, or give --time-column",
                   table.lines().name());
}

/// The instant of each row, which may be split over a column of dates and one of times.
class RowClock {
 public:
  RowClock(const TableReader& table, std::size_t column, const TraceOptions& options)
      : column_(column), time_(table, column, stated(table, options)) {
    const ColumnIndex date = table.find({"date", "day"});
    if (date && time_.base() == tabular::TimeBase::kTimeOfDay) {
      date_.emplace(table, *date, stated(table, options));
    }
  }

  Nanos read(const TableReader& table) {
    const auto time = time_.read(table);
    if (!time) table.fail("there is no time in {}", table.label(column_));
    if (!date_) return *time;
    const auto date = date_->read(table);
    if (!date) table.fail("there is no date");
    return *date + (*time % kDay + kDay) % kDay;
  }

 private:
  static tabular::TimeOptions stated(const TableReader& table, const TraceOptions& options) {
    // PDH writes the month first in every locale.
    const bool month_first = options.date_order.empty() && is_pdh(table);
    return {options.time_unit, month_first ? "mdy" : options.date_order};
  }

  std::size_t column_;
  tabular::TimeColumn time_;
  std::optional<tabular::TimeColumn> date_;
};

bool is_windows_idle_time(const tabular::Column& column) {
  return lower_case(column.title).ends_with("% idle time");
}

constexpr std::array<std::string_view, 6> kSignalWords = {"busy", "idle",        "active",
                                                          "util", "utilization", "utilisation"};

bool names_signal(const tabular::Column& column) {
  std::string_view name = column.name;
  tabular::consume(name, "is ");
  if (column.unit == "%" && name.ends_with(" time")) name = name.substr(0, name.rfind(' '));
  return (std::ranges::count(kSignalWords, name) > 0 && !column.unit.ends_with('s')) ||
         is_windows_idle_time(column);
}

/// Such as "sda %util" or "CPU busy (%)", which may or may not be about the device.
bool resembles_signal(const tabular::Column& column) {
  const bool percent = column.unit == "%" || column.title.find('%') != std::string::npos;
  return percent && std::ranges::any_of(kSignalWords, [&](std::string_view word) {
           return column.has_word(word) || column.has_word(fmt::format("%{}", word));
         });
}

/// Empty for any other text.
std::optional<bool> says_busy(std::string_view cell) {
  const std::string word = lower_case(cell);
  if (word == "busy" || word == "active") return true;
  if (word == "idle") return false;
  return std::nullopt;
}

ColumnIndex signal_column_of(const TableReader& table, const TraceOptions& options) {
  if (options.signal_column == "none") return std::nullopt;
  if (!options.signal_column.empty()) return table.choose(options.signal_column);
  if (const ColumnIndex named = only_column(table, "--signal-column", names_signal)) return named;
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    if (!table.sample().empty() && says_busy(table.sample()[0][column]).has_value()) return column;
  }
  if (is_pdh(table)) throw InputError("{} has no '% Idle Time' counter", table.lines().name());
  if (const ColumnIndex alike = only_column(table, "--signal-column", resembles_signal)) {
    throw InputError(
        "{}: {} may be a sampled signal; name it with --signal-column, or give --signal-column "
        "none if each row is a request",
        table.lines().name(), table.label(*alike));
  }
  return std::nullopt;
}

/// Passes over other disks' rows, if a column says which disk each is about.
class DiskRows {
 public:
  DiskRows(const TableReader& table, const TraceOptions& options, ColumnIndex signal)
      : column_(table.find({"dev", "device", "disk", "device name", "disk name", "device id",
                            "disk id", "disk number", "iface", "interface"})),
        choice_(options) {
    // "Disk (MB)" is a quantity.
    if (column_ && (column_ == signal || !table.unit(*column_).empty())) column_.reset();
    if (!column_) refuse_disk_choice(options, table.lines().name(), "which has no disk column");
  }

  bool next(TableReader& table) {
    while (table.next()) {
      if (!column_ || choice_.keeps(table.cell(*column_), table.lines())) return true;
    }
    return false;
  }

 private:
  ColumnIndex column_;
  DiskChoice choice_;
};

/// A sampled signal. A percentage covers the interval that ends at its sample, and a level (0 or 1,
/// true or false, busy or idle) holds until the next. The busy part opens its interval.
class Signal {
 public:
  Signal(const TableReader& table, std::size_t column, const TraceOptions& options)
      : column_(column),
        // Windows reports an idle disk as 99.9 to 100.1% idle.
        noise_percent_(options.busy_above_percent.value_or(
            is_windows_idle_time(table.columns()[column]) ? 0.1 : 0)),
        tells_idle_(table.columns()[column].has_word("idle") ||
                    table.columns()[column].has_word("%idle")),
        percent_(table.unit(column) == "%" ||
                 table.columns()[column].title.find('%') != std::string::npos ||
                 table.columns()[column].name.starts_with("util")) {}

  [[nodiscard]] bool looks_back() const { return percent_; }
  [[nodiscard]] bool is_noise(double part) const { return part * 100 <= noise_percent_ + 1e-9; }

  /// From 0 to 1; empty for a missed sample.
  [[nodiscard]] std::optional<double> busy_part(const TableReader& table) const {
    const std::string_view cell = table.cell(column_);
    std::optional<double> value;
    if (!cell.empty() && tabular::is_letter(cell[0])) {
      if (const auto busy = says_busy(cell)) return *busy ? 1 : 0;
      const std::string word = lower_case(cell);
      if (word == "true" || word == "yes" || word == "on") value = 1;
      if (word == "false" || word == "no" || word == "off") value = 0;
    }
    if (!value) value = table.number(column_);
    if (!value) return std::nullopt;
    if (*value < 0 || (!percent_ && *value > 1)) {
      table.fail("{} in {} is not from 0 to 1; for percentages, put % in the header", *value,
                 table.label(column_));
    }
    const double part = std::min(percent_ ? *value / 100 : *value, 1.0);
    return tells_idle_ ? 1 - part : part;
  }

 private:
  std::size_t column_;
  double noise_percent_;
  bool tells_idle_;
  bool percent_;
};

void read_samples(TableReader& table, DiskRows& rows, RowClock clock, const Signal& signal,
                  PeriodBuilder& out) {
  const auto add = [&](Nanos start, Nanos interval, double part) {
    if (signal.is_noise(part)) return;
    out.add(start, std::min(interval, to_nanos(part * to_seconds(interval))), table);
  };
  std::optional<Nanos> previous;
  Nanos interval = 0;
  double level = 0;
  while (rows.next(table)) {
    // typeperf ends with sentences when its screen output is redirected.
    if (is_pdh(table) && !tabular::is_digit(table.cell(0).empty() ? ' ' : table.cell(0)[0]))
      continue;
    const Nanos time = clock.read(table);
    const std::optional<double> part = signal.busy_part(table);
    if (previous) {
      interval = time - *previous;
      if (interval < 0) table.fail("this sample is earlier than the one before it");
      add(*previous, interval, signal.looks_back() ? part.value_or(0) : level);
    }
    previous = time;
    level = part.value_or(level);
  }
  if (previous && !signal.looks_back()) add(*previous, interval, level);
}

ColumnIndex duration_column_of(const TableReader& table, const TraceOptions& options) {
  if (!options.duration_column.empty()) return table.choose(options.duration_column);
  if (!table.has_header() && table.columns().size() > 1 && options.time_column.empty()) {
    throw InputError(
        "{} has no header; add one such as time_s,duration_s, or give --time-column and any "
        "--duration-column",
        table.lines().name());
  }
  if (const ColumnIndex named = table.find({"duration"})) return named;
  return only_column(table, "--duration-column", names_duration);
}

}  // namespace

void read_table(TableReader& table, const TraceOptions& options, PeriodBuilder& out) {
  if (table.columns().empty()) return;
  const std::size_t time = time_column_of(table, options);
  RowClock clock(table, time, options);
  const ColumnIndex duration = options.signal_column.empty() || options.signal_column == "none"
                                   ? duration_column_of(table, options)
                                   : std::nullopt;
  const ColumnIndex signal = duration ? std::nullopt : signal_column_of(table, options);
  DiskRows rows(table, options, signal);
  if (signal) return read_samples(table, rows, clock, Signal(table, *signal, options), out);

  std::optional<tabular::TimeColumn> durations;
  std::optional<RowClock> ends;
  if (duration) {
    const bool has_unit = !table.unit(*duration).empty();
    durations.emplace(table, *duration, tabular::TimeOptions{has_unit ? "" : options.time_unit});
  } else if (const ColumnIndex end = table.find({"end", "end time", "finish", "completion"})) {
    ends.emplace(table, *end, options);
  }
  while (rows.next(table)) {
    const Nanos start = clock.read(table);
    const Nanos length = durations ? durations->read(table).value_or(0)
                         : ends    ? ends->read(table) - start
                                   : 0;
    out.add(start, length, table);
  }
}

}  // namespace poise::power
