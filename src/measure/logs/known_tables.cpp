#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "measure/logs/table_plan.hpp"
#include "measure/telemetry.hpp"
#include "support/names.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

using tabular::TableReader;

/// Adds the first of these columns that the table has.
void add_column(TablePlan& plan, const TableReader& table,
                std::initializer_list<std::string_view> names, Channel channel, double scale = 1) {
  if (const auto column = table.find(names))
    plan.sources.push_back({std::move(channel), *column, scale});
}

/// The tools that write no unit always use the same, but a user may have converted the column.
double watts_scale(const TableReader& table, std::size_t column, double usual) {
  return unit_scale(table.unit(column), "w").value_or(usual);
}

bool holds_fractions(const TableReader& table, std::size_t column) {
  return largest_in_sample(table, column) <= 1;
}

/// Without a column that names the GPU, several show as bursts of rows with pauses between.
bool rows_come_in_bursts(const TableReader& table, std::size_t time) {
  std::vector<std::int64_t> times;
  for (const tabular::Row& row : table.sample()) {
    if (const auto stamp = tabular::parse_stamp(row[time]))
      times.push_back(stamp->ns({}).value_or(0));
  }
  if (times.size() < 4) return false;
  std::vector<std::int64_t> steps;
  for (std::size_t i = 1; i < times.size(); ++i) steps.push_back(times[i] - times[i - 1]);
  std::ranges::sort(steps);
  return steps[steps.size() / 3] < steps[steps.size() - 1 - steps.size() / 20] / 8;
}

TablePlan plan_nvidia_smi(const TableReader& table) {
  TablePlan plan{.format = "nvidia-smi", .time = table.find({"timestamp"})};
  // However fast it is polled, the power changes ten times a second at most.
  add_column(plan, table, {"power draw", "power draw instant", "power draw average"},
             {Kind::kPower, "gpu", Role::kGpu, Method::kSampled, 0.1});
  add_column(plan, table, {"temperature gpu"}, {Kind::kTemperature, "gpu"});
  add_column(plan, table, {"utilization gpu"}, {Kind::kLoad, "gpu"});
  add_column(plan, table, {"memory used"}, {Kind::kMemory, "gpu"});

  plan.device = table.find({"index", "uuid", "pci bus id", "serial"});
  if (!plan.device) {
    const auto count = table.find({"count"});
    if ((count && table.sample()[0][*count] != "1") ||
        (plan.time && rows_come_in_bursts(table, *plan.time))) {
      throw InputError(
          "{} seems to hold several GPUs but does not tell them apart; add index to --query-gpu",
          table.lines().name());
    }
    return plan;
  }
  const std::vector<TablePlan::Source> sources = std::exchange(plan.sources, {});
  for (const tabular::Row& row : table.sample()) {
    const std::string& id = row[*plan.device];
    if (id.empty() || std::ranges::count(plan.devices, id) > 0) continue;
    for (TablePlan::Source source : sources) {
      source.channel.name +=
          plan.device == table.find({"index"}) ? id : std::to_string(plan.devices.size());
      plan.sources.push_back(std::move(source));
    }
    plan.devices.push_back(id);
  }
  return plan;
}

TablePlan plan_turbostat(const TableReader& table) {
  TablePlan plan{.format = "turbostat", .time = table.find({"time of day"})};
  const auto add_rail = [&](std::string_view title, const char* name, Role role) {
    for (std::size_t i = 0; i < table.columns().size(); ++i) {
      if (lower_case(table.columns()[i].title) == title)
        plan.sources.push_back({{Kind::kPower, name, role, Method::kMeanOfStep}, i});
    }
  };
  add_rail("pkgwatt", "package", Role::kProcessor);
  add_rail("ramwatt", "dram", Role::kProcessor);
  add_rail("corwatt", "core", Role::kInside);
  add_rail("gfxwatt", "graphics", Role::kInside);
  add_rail("syswatt", "psys", Role::kPlatform);
  if (plan.sources.empty())
    plan.notes.emplace_back("the log has no PkgWatt: run turbostat with sudo and without --Joules");
  add_column(plan, table, {"pkg tmp", "pkgtmp", "core tmp", "coretmp"},
             {Kind::kTemperature, "package"});
  add_column(plan, table, {"busy"}, {Kind::kLoad, "all_cores"});
  plan.summary_mark = table.find({"cpu", "core", "package"});
  return plan;
}

TablePlan plan_jtop(const TableReader& table) {
  TablePlan plan{.format = "jtop"};
  const bool double_counts =
      table.find({"power vddq vdd2 1v8ao"}) && table.find({"power vin sys 5v0"});
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    const tabular::Column& column = table.columns()[i];
    const std::string own_name =
        column.title.substr(std::min(column.title.find_first_of(" _") + 1, column.title.size()));
    if (column.name.starts_with("power ") && column.name != "power avg") {
      Channel rail =
          named_rail(column.name == "power cur" ? "TOT" : own_name.substr(0, own_name.find(" (")));
      // On the AGX Orin, jtop's total adds a rail to the one that feeds it.
      if (rail.role == Role::kInput && double_counts) rail.role = Role::kInside;
      plan.sources.push_back({rail, i, watts_scale(table, i, 1e-3)});
    } else if (column.name.starts_with("temp ") && is_real_zone(own_name)) {
      plan.sources.push_back({{Kind::kTemperature, own_name}, i});
    } else if (column.name == "gpu" ||
               (column.name.starts_with("cpu") && tabular::is_digit(column.name.back()))) {
      plan.sources.push_back({{Kind::kLoad, column.name}, i});
    } else if (column.name == "ram") {
      plan.sources.push_back(holds_fractions(table, i)
                                 ? TablePlan::Source{{Kind::kMemoryShare, "system"}, i, 100}
                                 : TablePlan::Source{{Kind::kMemory, "system"}, i, 1.0 / 1024});
    }
  }
  return plan;
}

/// The logs of Veletanlic and Madzovic (2024).
TablePlan plan_study(const TableReader& table) {
  TablePlan plan{.format = "2024 study"};
  for (const std::string part : {"cpu", "gpu"}) {
    if (const auto column = table.find({part + " power consumption"}))
      plan.sources.push_back({named_rail(part), *column, watts_scale(table, *column, 1)});
    add_column(plan, table, {part + " temp"}, {Kind::kTemperature, part});
    add_column(plan, table, {part + " util"}, {Kind::kLoad, part});
  }
  if (const auto memory = table.find({"mem util"})) {
    const bool fractions = holds_fractions(table, *memory);
    plan.sources.push_back({{Kind::kMemoryShare, "system"}, *memory, fractions ? 100.0 : 1.0});
    if (fractions)
      plan.notes.emplace_back("MEM Util is read as a fraction, as the Jetson's logger wrote it");
  }
  return plan;
}

TablePlan plan_telemetry(const TableReader& table, std::size_t version) {
  const tabular::Row& first = table.sample()[0];
  if (tabular::plain_number(first[version]) > kTelemetryVersion) {
    throw InputError("{} was written by a later release of Poise", table.lines().name());
  }
  const auto unix_time = table.find({"unix"});
  TablePlan plan{
      .format = "Poise telemetry",
      .time = unix_time && !first[*unix_time].empty() ? unix_time : table.find({"time"})};
  // The total is exact at every row, however seldom it changes.
  add_column(plan, table, {"energy"},
             {Kind::kPower, "recorded", Role::kUnknown, Method::kCounter, 1e-6});
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    if (auto channel = channel_from_key(table.columns()[i].title)) {
      channel->role = Role::kInside;
      plan.sources.push_back({*channel, i});
    }
  }
  return plan;
}

/// The TC66's logger writes no header, but always "0.28;5.00970;0.000000": seconds, volts, amps.
bool is_tc66(const TableReader& table) {
  const auto decimals = [](const std::string& cell) {
    return cell.size() - cell.find_last_of(".,") - 1;
  };
  const auto fits = [&](const tabular::Row& row) {
    return decimals(row[0]) == 2 && decimals(row[1]) == 5 && decimals(row[2]) == 6;
  };
  return !table.has_header() && table.columns().size() == 3 && table.sample().size() > 2 &&
         std::all_of(table.sample().begin(), table.sample().end() - 1, fits);
}

}  // namespace

std::optional<TablePlan> plan_known_table(const TableReader& table) {
  const auto has_title = [&](std::string_view start) {
    return std::ranges::any_of(table.columns(), [&](const tabular::Column& column) {
      return lower_case(column.title).starts_with(start);
    });
  };
  if (const auto version = table.find({"telemetry version"}))
    return plan_telemetry(table, *version);
  if (has_title("power.draw") || has_title("utilization.gpu")) return plan_nvidia_smi(table);
  if (has_title("pkgwatt") || has_title("bzy_mhz")) return plan_turbostat(table);
  if (table.find({"nvp model", "jetson clocks", "power tot", "power cur"})) return plan_jtop(table);
  if (table.find({"cpu power consumption"})) return plan_study(table);
  if (!is_tc66(table)) return std::nullopt;
  TablePlan plan = plan_meter_table(table, {.voltage = "2:V", .current = "3:A"});
  plan.format = "TC66 logger (seconds, volts, amps)";
  plan.time = 0;
  plan.time_options.unit = "s";
  return plan;
}

}  // namespace poise::measure
