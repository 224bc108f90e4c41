#include "tabular/table_reader.hpp"

#include <algorithm>

#include "support/names.hpp"
#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

constexpr std::size_t kSampledLines = 200;
constexpr int kMaxLinesInRow = 100;

}  // namespace

TableReader::TableReader(LineReader lines)
    : lines_(std::move(lines)),
      layout_(detect_layout(lines_.head_lines(kSampledLines))),
      splitter_(layout_.separator) {
  std::string_view line;
  for (std::size_t i = 0; i < layout_.lines_before_data; ++i) lines_.next(line);
  for (std::size_t i = 0; i < columns().size(); ++i) {
    for (const Row& row : sample()) {
      const auto quantity = parse_quantity(row[i], decimal_mark());
      if (!quantity) continue;
      if (unit(i).empty()) layout_.columns[i].unit = known_unit(quantity->unit).value_or("");
      break;
    }
  }
}

std::optional<std::size_t> TableReader::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(columns(), name, &Column::name);
    if (found == columns().end()) continue;
    if (std::ranges::count(columns(), name, &Column::name) > 1) {
      fail("more than one column is named '{}'", name);
    }
    return found - columns().begin();
  }
  return std::nullopt;
}

std::size_t TableReader::choose(std::string_view typed) const {
  const auto position = scaled_integer(typed, 0);
  if (position && *position >= 1 && std::cmp_less_equal(*position, columns().size()))
    return *position - 1;
  if (position || !has_header()) {
    throw InputError("{} has no column '{}'; give a position from 1 to {}", lines_.name(),
                     shown(typed), columns().size());
  }
  std::vector<std::string> titles;
  for (const Column& column : columns()) {
    if (lower_case(column.title) == lower_case(typed)) return titles.size();
    titles.push_back(shown(column.title));
  }
  if (const auto named = find({parse_column(typed).name})) return *named;
  return find_name("column", typed, std::vector<std::string_view>(titles.begin(), titles.end()));
}

std::string TableReader::label(std::size_t column) const {
  const bool titled = column < columns().size() && !columns()[column].title.empty();
  return titled ? fmt::format("'{}'", shown(columns()[column].title))
                : fmt::format("column {}", column + 1);
}

bool TableReader::next() {
  std::string_view line;
  do {
    if (!lines_.next(line)) return false;
  } while (is_filler(line) || line == layout_.header_line);
  if (!splitter_.split(line)) read_rest_of_quote(line);
  for (std::size_t i = columns().size(); i < cell_count(); ++i) {
    if (!cell(i).empty())
      fail("{} cells, but the table has {} columns", cell_count(), columns().size());
  }
  return true;
}

void TableReader::read_rest_of_quote(std::string_view line) {
  const std::uint64_t first = lines_.line_number();
  long_row_ = line;
  for (int i = 1;
       i < kMaxLinesInRow && long_row_.size() <= LineReader::kMaxLineBytes && lines_.next(line);
       ++i) {
    (long_row_ += '\n') += line;
    if (splitter_.split(long_row_)) return;
  }
  // The caller decides what to do with a last line that was cut short.
  if (lines_.unterminated() && lines_.line_number() == first) return;
  throw InputError("{}, line {}: a quote is never closed", lines_.name(), first);
}

std::optional<double> TableReader::number(std::size_t column) const {
  std::string_view rest = cell(column);
  if (const auto value = consume_number(rest, decimal_mark())) {
    if (rest.empty() || lower_case(trimmed(rest)) == unit(column)) return value;
  }
  const auto text = number_text(column);
  return text ? plain_number(*text) : std::nullopt;
}

std::optional<std::string> TableReader::number_text(std::size_t column) const {
  const std::string_view text = cell(column);
  auto quantity = parse_quantity(text, decimal_mark());
  if (!quantity && is_missing(text)) return std::nullopt;
  const auto fits_column = [&](std::string_view written) {
    return written.empty() || lower_case(written) == unit(column) ||
           known_unit(written) == unit(column);
  };
  if (!quantity || !fits_column(quantity->unit)) {
    fail("'{}' in {} is not a number{}", shown(text), label(column),
         quantity && !unit(column).empty() ? " of " + unit(column) : "");
  }
  if (quantity->ambiguous) {
    fail(
        "the comma of '{}' in {} may mark decimals or thousands; save it with a decimal point and "
        "no grouping",
        shown(text), label(column));
  }
  return std::move(quantity->number);
}

}  // namespace poise::tabular
