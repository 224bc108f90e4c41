#include "tabular/layout.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "support/names.hpp"
#include "tabular/stamp.hpp"
#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

constexpr std::size_t kRowsToJudgeSeparator = 16;

struct SampledRow {
  std::size_t line;
  Row cells;
  std::vector<bool> is_value;
};

bool holds_value(std::string_view cell) {
  if (plain_number(cell) || parse_stamp(cell)) return true;
  const auto quantity = parse_quantity(cell, DecimalMark::kUnknown);
  return quantity && (quantity->unit.empty() || known_unit(quantity->unit));
}

SampledRow sample_row(std::string_view text, std::size_t line, char separator) {
  CellSplitter splitter(separator);
  splitter.split(text);
  SampledRow row{line, {splitter.cells().begin(), splitter.cells().end()}, {}};
  for (const std::string& cell : row.cells) row.is_value.push_back(holds_value(cell));
  return row;
}

/// Of the separators that most rows have, the one that leaves the least text that is no value.
/// The last rows are judged, since the first may be titles.
char detect_separator(std::span<const std::string_view> lines) {
  std::vector<std::string_view> rows;
  std::ranges::remove_copy_if(lines, std::back_inserter(rows), is_filler);
  rows.erase(rows.begin(), rows.end() - std::min((rows.size() + 1) / 2, kRowsToJudgeSeparator));
  char best = kNoSeparator;
  std::size_t least_text = SIZE_MAX;
  for (const char separator : {'\t', ';', '|', ',', kNoSeparator, ' '}) {
    std::size_t text = 0;
    std::size_t split_rows = 0;
    for (const std::string_view line : rows) {
      const SampledRow row = sample_row(line, 0, separator);
      split_rows += row.cells.size() > 1 ? 1 : 0;
      for (std::size_t i = 0; i < row.cells.size(); ++i)
        text += row.is_value[i] ? 0 : row.cells[i].size();
    }
    if (separator != kNoSeparator && 2 * split_rows < rows.size()) continue;
    // Blanks also occur inside cells, so they displace a real separator only by explaining all.
    if (separator == ' ' && best != kNoSeparator && text > 0) continue;
    if (text < least_text) {
      best = separator;
      least_text = text;
    }
  }
  return best;
}

/// The columns that hold a value in most of the rows that hold any.
std::vector<std::size_t> value_columns(const std::vector<SampledRow>& rows) {
  std::vector<std::size_t> counts;
  std::size_t rows_with_values = 0;
  for (const SampledRow& row : rows) {
    counts.resize(std::max(counts.size(), row.cells.size()));
    for (std::size_t i = 0; i < row.cells.size(); ++i) counts[i] += row.is_value[i] ? 1 : 0;
    rows_with_values += std::ranges::count(row.is_value, true) > 0 ? 1 : 0;
  }
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (2 * counts[i] > rows_with_values) columns.push_back(i);
  }
  return columns;
}

std::size_t filled_cells(const SampledRow& row) {
  return row.cells.size() - std::ranges::count(row.cells, "");
}

/// Of a cell in a row of units. Lengths and angles are units only there, not at the end of a title.
std::string unit_in(const std::string& cell) {
  constexpr auto kOfMotion = std::to_array<std::string_view>({"m", "cm", "mm", "rad", "deg"});
  return std::ranges::count(kOfMotion, cell) > 0 ? cell : parse_column("x " + cell).unit;
}

bool is_row_of_units(const SampledRow& row) {
  return std::ranges::all_of(row.cells,
                             [](const std::string& cell) {
                               return cell.empty() || cell == "-" || !unit_in(cell).empty();
                             }) &&
         std::ranges::none_of(row.cells, [](const std::string& cell) {
           return cell.size() > 12 || cell.find_first_of(" _") != cell.npos;
         });
}

DecimalMark detect_decimal_mark(const Layout& layout) {
  bool point = false;
  bool comma = false;
  for (const Row& row : layout.sample) {
    for (const std::string& cell : row) {
      const auto quantity = parse_quantity(cell, DecimalMark::kUnknown);
      point |= quantity && quantity->evidence == DecimalMark::kPoint;
      comma |= quantity && quantity->evidence == DecimalMark::kComma;
    }
  }
  if (point == comma) return DecimalMark::kUnknown;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

/// Whether the line begins with a cell such as #DIV/0!, #NAME?, #WERT! or #N/A, and so is no
/// comment.
bool starts_with_spreadsheet_error(std::string_view line) {
  constexpr std::array<std::string_view, 5> kNotAvailable = {"#n/a", "#nv", "#n/d", "#n/b", "#Н/Д"};
  line = trimmed(line);
  if (!line.starts_with('#')) return false;
  const std::string_view cell = line.substr(0, line.find_first_of(",;|\t "));
  if (std::ranges::count(kNotAvailable, lower_case(cell)) > 0) return true;
  const std::string_view rest = trimmed(line.substr(cell.size()));
  const bool is_prose = !rest.empty() && line[cell.size()] == ' ' && is_letter(rest.front());
  const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  return cell.size() > 3 && (cell.back() == '!' || cell.back() == '?') && !is_prose &&
         std::ranges::none_of(cell, is_small);
}

/// NumPy and gnuplot put the header in a comment, just above the data.
std::optional<SampledRow> commented_header(std::span<const std::string_view> lines,
                                           const SampledRow& first, char separator) {
  if (first.line == 0) return std::nullopt;
  std::string_view text = lines[first.line - 1];
  if (starts_with_spreadsheet_error(text) || !consume(text, "#")) return std::nullopt;
  SampledRow row = sample_row(text, first.line - 1, separator);
  const bool fits =
      row.cells.size() == first.cells.size() && std::ranges::count(row.is_value, true) == 0;
  const auto has_unit = [](const std::string& cell) { return !parse_column(cell).unit.empty(); };
  const bool could_be_prose = separator == ' ' || separator == kNoSeparator;
  return fits && (!could_be_prose || std::ranges::any_of(row.cells, has_unit)) ? std::optional(row)
                                                                               : std::nullopt;
}

Layout layout_with(std::span<const std::string_view> lines, char separator) {
  std::vector<SampledRow> rows;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!is_filler(lines[i])) rows.push_back(sample_row(lines[i], i, separator));
  }
  Layout layout{.separator = separator};
  if (rows.empty()) return layout;

  const std::vector<std::size_t> expected = value_columns(rows);
  const auto values_in = [&](const SampledRow& row) -> std::size_t {
    return std::ranges::count_if(
        expected, [&](std::size_t i) { return i < row.cells.size() && row.is_value[i]; });
  };
  auto data = std::ranges::find_if(
      rows, [&](const SampledRow& row) { return 2 * values_in(row) > expected.size(); });
  const std::size_t data_width = data == rows.end() ? SIZE_MAX : filled_cells(*data);

  // The header is the fullest row of names above the data; among equals the last, bar its units.
  std::optional<SampledRow> header;
  std::optional<SampledRow> units;
  const auto fullness = [&](const SampledRow& row) {
    return std::min(filled_cells(row), data_width);
  };
  const auto has_data = [&](const SampledRow& row) {
    return values_in(row) > 0 || starts_with_spreadsheet_error(lines[row.line]);
  };
  for (auto row = rows.begin(); row != data; ++row) {
    if (has_data(*row)) continue;
    if (header && header->line + 1 == row->line && header->cells.size() == row->cells.size() &&
        is_row_of_units(*row)) {
      units = *row;
    } else if (!header || fullness(*row) >= fullness(*header)) {
      header = *row;
      units.reset();
    }
  }
  if (header && data != rows.end() && header->cells.size() == 1 && data_width > 1) {
    // "time_s" above "0,5" is one column with decimal commas. Otherwise a lone cell is a title.
    const auto one_value = [&](const SampledRow& row) {
      return holds_value(trimmed(lines[row.line]));
    };
    if (!parse_column(header->cells[0]).unit.empty() && std::all_of(data, rows.end(), one_value)) {
      return layout_with(lines, kNoSeparator);
    }
  }
  if (header && data != rows.end() && 2 * filled_cells(*header) <= data_width) header.reset();
  if (!header && data != rows.end()) header = commented_header(lines, *data, separator);

  if (header) {
    layout.header_line = lines[header->line];
    layout.lines_before_data = (units ? units->line : header->line) + 1;
    for (std::size_t i = 0; i < header->cells.size(); ++i) {
      Column& column = layout.columns.emplace_back(parse_column(header->cells[i]));
      if (units && column.unit.empty()) column.unit = unit_in(units->cells[i]);
    }
  } else if (data != rows.end()) {
    // A first row with a bad or missing cell is still data.
    while (data != rows.begin() && has_data(data[-1]) &&
           data[-1].cells.size() == data->cells.size())
      --data;
    layout.lines_before_data = data->line;
    for (auto row = data; row != rows.end(); ++row) {
      layout.columns.resize(std::max(layout.columns.size(), row->cells.size()));
    }
  }
  for (SampledRow& row : rows) {
    if (row.line < layout.lines_before_data || lines[row.line] == layout.header_line) continue;
    row.cells.resize(layout.columns.size());
    layout.sample.push_back(std::move(row.cells));
  }
  layout.decimal_mark = detect_decimal_mark(layout);
  return layout;
}

}  // namespace

bool is_filler(std::string_view line) {
  if (!line.empty() && is_digit(line.front())) return false;
  line = trimmed(line);
  return (line.starts_with('#') && !starts_with_spreadsheet_error(line)) ||
         line.starts_with("//") || line.find_first_not_of(",;|\t \"-=+:`\x1a") == line.npos;
}

Layout detect_layout(std::span<const std::string_view> lines) {
  // The later lines of a quoted cell are not rows.
  std::vector<std::string_view> rows(lines.begin(), lines.end());
  const auto odd_quotes = [](std::string_view line) {
    return std::ranges::count(line, '"') % 2 == 1;
  };
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (is_filler(*row) || !odd_quotes(*row)) continue;
    const auto last = std::find_if(row + 1, rows.end(), odd_quotes);
    if (last != rows.end()) std::fill(row + 1, last + 1, std::string_view());
  }
  return layout_with(rows, detect_separator(rows));
}

}  // namespace poise::tabular
