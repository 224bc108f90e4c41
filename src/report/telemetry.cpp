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
  /// The column that stands for all of its channels.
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

void add_channels(Chart& chart, const Quantity& quantity, const std::vector<Column>& columns) {
  for (const Column& column : columns) {
    if (!column.key.starts_with(quantity.id) || column.key == column_key(quantity.main_column))
      continue;
    // A total of one rail, or the hottest of one sensor, is that channel again.
    if (!chart.series.empty() && column.readings.line().y == chart.series[0].line.y) continue;
    // The machine's memory would flatten the process's.
    if (quantity.id == "memory" && !chart.series.empty()) continue;
    const auto channel = measure::channel_from_key(column.title);
    const std::string name = channel ? channel->name : column.title;
    add_line(chart, column.key.starts_with("load all cores") ? "machine, of all cores" : name,
             chart.series.size(), column);
  }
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
      const auto main =
          std::ranges::find(telemetry[i], column_key(quantity.main_column), &Column::key);
      if (main == telemetry[i].end()) continue;
      add_line(chart, alone ? std::string(quantity.main_name) : sittings[i].name, i, *main);
    }
    if (alone) add_channels(chart, quantity, telemetry[0]);
    if (alone && quantity.id == "power" && field(sittings[0].cost, "/scope").is_string()) {
      chart.caption += " The total covers " + plain_text(sittings[0].cost["scope"]) + '.';
    }
    page.add(std::move(chart));
  }
}

}  // namespace poise::report
