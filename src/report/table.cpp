#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/csv_cell.hpp"

namespace poise::report {
namespace {

std::string markdown_text(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|&~$").find(letter) != text.npos) safe += '\\';
    safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return safe;
}

}  // namespace

std::string readable(double value) {
  const double size = std::abs(value);
  if (!(size >= 999.95 && size < 1e15)) return fmt::format("{:.4g}", value);
  std::string digits = fmt::format("{:.0f}", size);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return value < 0 ? '-' + digits : digits;
}

std::string readable(double value, std::optional<double> margin) {
  if (!margin) return readable(value);
  return fmt::format("{} ± {}", readable(value),
                     *margin < 10 ? fmt::format("{:.2g}", *margin) : readable(std::round(*margin)));
}

std::string and_more(const std::string& first, std::size_t count) {
  return count > 1 ? fmt::format("{} and {} more", first, count - 1) : first;
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::to_string(value.get<double>());
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void Table::drop_empty_columns() {
  for (auto column = std::ssize(columns); column-- > 0;) {
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[column].is_null(); }))
      continue;
    columns.erase(columns.begin() + column);
    for (auto& row : rows) row.erase(row.begin() + column);
  }
}

void Table::transpose(const std::string& corner) {
  std::vector<std::vector<Json>> turned;
  for (std::size_t column = 1; column < columns.size(); ++column) {
    std::vector<Json>& cells = turned.emplace_back(1, columns[column]);
    for (const auto& row : rows) cells.push_back(row[column]);
  }
  columns = {corner};
  for (const auto& row : rows) columns.push_back(plain_text(row[0]));
  rows = std::move(turned);
}

std::string Table::text(const Json& cell) const {
  if (cell.is_null()) return "–";
  return cell.is_number() && !exact ? readable(cell) : plain_text(cell);
}

bool Table::is_numeric(std::size_t column) const {
  return !exact &&
         std::ranges::none_of(rows, [&](const auto& row) { return row[column].is_string(); });
}

std::string Table::csv() const {
  std::string lines;
  const auto add_line = [&](const auto& cells) {
    const char* separator = "";
    for (const Json& cell : cells) {
      lines += std::exchange(separator, ",");
      if (!cell.is_null())
        lines += cell.is_number() ? plain_text(cell) : csv_cell(plain_text(cell));
    }
    lines += '\n';
  };
  add_line(Json(columns));
  std::ranges::for_each(rows, add_line);
  return lines;
}

std::string Table::markdown() const {
  std::string lines;
  const auto add_line = [&](const auto& cell_at) {
    for (std::size_t i = 0; i < columns.size(); ++i) lines += fmt::format("| {} ", cell_at(i));
    lines += "|\n";
  };
  add_line([&](std::size_t i) { return markdown_text(columns[i]); });
  add_line([&](std::size_t i) { return is_numeric(i) ? "---:" : "---"; });
  for (const auto& row : rows) add_line([&](std::size_t i) { return markdown_text(text(row[i])); });
  return lines;
}

}  // namespace poise::report
