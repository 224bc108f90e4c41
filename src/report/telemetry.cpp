#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "measure/channel.hpp"
#include "report/costs.hpp"
#include "support/error.hpp"
#include "tabular/table_reader.hpp"

namespace poise::report {
namespace {

/// More lines than this cannot be told apart.
constexpr std::size_t kMaxTelemetryLines = 8;

struct Quantity {
  std::string_view id;
  std::string_view title;
  std::string_view axis;
  /// The column that stands for all of its channels, and what that is.
  std::string_view main_column;
  std::string_view main_name;
};

constexpr std::array<Quantity, 4> kQuantities = {{
    {"power", "Power", "power (W)", "power_w", "total"},
    {"temperature", "Temperature", "temperature (°C)", "temperature_c", "hottest"},
    {"load", "Load", "load (%)", "load.process_one_core_pct", "process, of one core"},
    {"memory", "Memory", "resident memory (MiB)", "memory.process_mib", "process"},
}};

struct Column {
  std::string title;
  /// The same however the title is spelt.
  std::string key;
  Envelope readings;
};

std::string column_key(std::string_view title) {
  const tabular::Column column = tabular::parse_column(title);
  return column.name + ' ' + column.unit;
}

std::vector<Column> read_telemetry(const std::filesystem::path& path) {
  tabular::TableReader table{tabular::LineReader(path)};
  if (table.sample().empty()) return {};
  const auto time = table.find({"time"});
  if (!time) throw InputError("{} has no column 'time_s'", path.string());
  std::vector<Column> columns;
  std::vector<std::size_t> drawn;
  for (const tabular::Column& column : table.columns()) {
    const auto names_it = [&](const Quantity& quantity) {
      return column.name.starts_with(quantity.id);
    };
    if (std::ranges::any_of(kQuantities, names_it)) drawn.push_back(columns.size());
    columns.push_back({column.title, column_key(column.title), {}});
  }
  // A row with its last cell, the version, is whole.
  while (table.next() &&
         !(table.lines().unterminated() && table.cell(columns.size() - 1).empty())) {
    const auto time_s = table.number(*time);
    if (!time_s) continue;
    for (const std::size_t i : drawn) {
      if (const auto value = table.number(i)) columns[i].readings.add(*time_s, *value);
    }
  }
  return columns;
}

/// An attached log's columns come first, and hide the run's own of the same title.
std::vector<Column> columns_of(Page& page, const Sitting& sitting) {
  std::vector<Column> columns;
  for (const char* key : {"/telemetry", "/own/telemetry"}) {
    const Json name = field(sitting.cost, key);
    if (!name.is_string()) continue;
    try {
      const auto file = std::filesystem::path(name.get<std::string>()).filename();
      for (Column& column : read_telemetry(sitting.folder / file)) {
        const bool hidden = std::ranges::count(columns, column.key, &Column::key) > 0;
        if (!hidden && !column.readings.line().x.empty()) columns.push_back(std::move(column));
      }
    } catch (const InputError& error) {
      page.warn(error.what());
    }
  }
  return columns;
}

void add_line(Chart& chart, std::string name, std::size_t colour, const Column& column) {
  constexpr std::size_t kFewPoints = 30;
  if (chart.series.size() == kMaxTelemetryLines) {
    chart.caption = fmt::format("The first {} channels.", kMaxTelemetryLines);
    return;
  }
  Line line = column.readings.line();
  const auto style = line.x.size() <= kFewPoints ? Series::Style::kDots : Series::Style::kLine;
  chart.series.push_back({std::move(name), style, static_cast<int>(colour), std::move(line)});
}

/// The line that stands for a quantity in one sitting.
struct MainLine {
  std::string key;
  /// Empty unless the quantity is one that sensors measure.
  std::string sensor;
};

MainLine main_line(const Quantity& quantity, const Json& cost, const std::vector<Column>& columns) {
  MainLine main{column_key(quantity.main_column)};
  if (const Json sensor = field(cost, "/temperature_sensor");
      quantity.id == "temperature" && sensor.is_string()) {
    // The hottest of an attached log may be the meter itself.
    const std::string key = column_key(measure::Channel{measure::Kind::kTemperature, sensor}.key());
    if (std::ranges::count(columns, key, &Column::key) > 0) main = {key, sensor};
  } else if (const Json rails = field(cost, "/rails");
             quantity.id == "power" && rails.is_object()) {
    std::vector<std::string> counted;
    for (const auto& [name, rail] : rails.items()) {
      if (field(rail, "/counted") == true) counted.push_back(name);
    }
    main.sensor = counted.size() > 2 ? fmt::format("{} rails", counted.size())
                                     : fmt::to_string(fmt::join(counted, " + "));
  }
  return main;
}

void add_channels(Chart& chart, const Quantity& quantity, const std::vector<Column>& columns) {
  for (const Column& column : columns) {
    if (!column.key.starts_with(quantity.id) || column.key == column_key(quantity.main_column))
      continue;
    const auto channel = measure::channel_from_key(column.title);
    const std::string name = channel ? channel->name : column.title;
    // The main line may be this channel already.
    if (!chart.series.empty() &&
        (name == chart.series[0].name || column.readings.line().y == chart.series[0].line.y))
      continue;
    // The machine's memory would flatten the process's.
    if (quantity.id == "memory" && !chart.series.empty()) continue;
    add_line(chart, column.key.starts_with("load all cores") ? "machine, of all cores" : name,
             chart.series.size(), column);
  }
}

/// Why the lines last longer than one run; empty if none does.
std::string repeats_caption(std::span<const Sitting> sittings) {
  std::vector<std::string> counts;
  for (const Sitting& sitting : sittings) {
    const auto repeats = repeats_in(sitting.cost);
    if (!repeats) continue;
    if (sittings.size() == 1)
      return fmt::format(" All {} repeats, one after another.", readable(*repeats));
    counts.push_back(fmt::format("{} of {}", readable(*repeats), sitting.name));
  }
  return counts.empty()
             ? ""
             : fmt::format(" All repeats, one after another: {}.", fmt::join(counts, ", "));
}

}  // namespace

void add_telemetry(Page& page, std::span<const Sitting> sittings) {
  if (sittings.size() > kMaxTelemetryLines) {
    return page.add_note(fmt::format("Samples over time are drawn for up to {} runs or sweeps.",
                                     kMaxTelemetryLines));
  }
  std::vector<std::vector<Column>> telemetry;
  for (const Sitting& sitting : sittings) telemetry.push_back(columns_of(page, sitting));
  const bool alone = sittings.size() == 1;
  for (const Quantity& quantity : kQuantities) {
    Chart chart{std::string(quantity.id),
                std::string(quantity.title),
                "",
                {.label = "time (s)", .reach = {0}},
                {.label = std::string(quantity.axis)}};
    if (quantity.id != "temperature") chart.y.reach = {0};
    if (!alone) chart.title += fmt::format(" ({})", quantity.main_name);
    for (std::size_t i = 0; i < sittings.size(); ++i) {
      const auto [key, sensor] = main_line(quantity, sittings[i].cost, telemetry[i]);
      const auto column = std::ranges::find(telemetry[i], key, &Column::key);
      if (column == telemetry[i].end()) continue;
      std::string name = alone ? std::string(quantity.main_name) : sittings[i].name;
      if (!sensor.empty()) name = alone ? sensor : fmt::format("{} ({})", name, sensor);
      add_line(chart, std::move(name), i, *column);
    }
    if (alone) add_channels(chart, quantity, telemetry[0]);
    if (alone && quantity.id == "power" && field(sittings[0].cost, "/scope").is_string()) {
      chart.caption += " The total covers " + plain_text(sittings[0].cost["scope"]) + '.';
    }
    chart.caption += repeats_caption(sittings);
    page.add(std::move(chart));
  }
}

}  // namespace poise::report
