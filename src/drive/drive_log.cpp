#include "drive/drive_log.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "support/error.hpp"
#include "tabular/table_reader.hpp"

namespace poise::drive {
namespace {

struct LogColumn {
  std::string_view name;
  std::string_view unit;
  std::string_view title;
  double largest;
};

constexpr std::array<LogColumn, 4> kColumns = {{{"time", "s", "time_s", 1e10},
                                                {"angle", "rad", "angle_rad", 3.15},
                                                {"position", "m", "position_m", 500},
                                                {"command", "", "command", 1}}};

std::size_t find_column(const tabular::TableReader& table, const LogColumn& wanted,
                        const std::filesystem::path& path) {
  const auto found = table.find({fmt::format("{} {}", wanted.name, wanted.unit), wanted.name});
  if (!found) throw InputError("{} has no column {}", path.string(), wanted.title);
  if (const std::string& unit = table.unit(*found); !unit.empty() && unit != wanted.unit) {
    throw InputError("{}: {} is in {}, but a log has {}", path.string(), table.label(*found), unit,
                     wanted.title);
  }
  return *found;
}

}  // namespace

LogWriter::LogWriter(const std::filesystem::path& path) : file_(path) {
  file_.write("time_s,angle_rad,position_m,command\n");
}

void LogWriter::add(double time_s, const LogRow& row) {
  file_.write(
      fmt::format("{:.5f},{:.6f},{:.6f},{:.5f}\n", time_s, row.angle, row.position, row.command));
}

std::vector<Stretch> read_log(const std::filesystem::path& path, float period_s) {
  constexpr std::int64_t kMostRows = 100'000'000;
  constexpr double kJitter = 0.2;
  tabular::TableReader table{tabular::LineReader(path)};
  std::array<std::size_t, kColumns.size()> columns{};
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i] = find_column(table, kColumns[i], path);

  std::vector<Stretch> stretches;
  std::int64_t rows = 0;
  double last_time = NAN;
  while (table.next()) {
    if (++rows > kMostRows) table.fail("a log may have at most {} rows", kMostRows);
    std::array<double, kColumns.size()> values{};
    for (std::size_t i = 0; i < columns.size(); ++i) {
      values[i] = table.number(columns[i]).value_or(NAN);
      if (std::abs(values[i]) > kColumns[i].largest) {
        table.fail("{} is {}, beyond ±{}", kColumns[i].title, values[i], kColumns[i].largest);
      }
    }
    const auto [time, angle, position, command] = values;
    if (std::isnan(time + angle + position + command)) continue;
    if (!(std::abs(time - last_time - period_s) < kJitter * period_s)) stretches.emplace_back();
    stretches.back().push_back(
        {static_cast<float>(angle), static_cast<float>(position), static_cast<float>(command)});
    last_time = time;
  }
  if (rows > 1 && 2 * std::ssize(stretches) > rows) {
    throw InputError("the rows of {} are not {} s apart, the period of the rig's model",
                     path.string(), period_s);
  }
  return stretches;
}

}  // namespace poise::drive
