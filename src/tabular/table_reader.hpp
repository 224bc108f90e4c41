#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tabular/cells.hpp"
#include "tabular/layout.hpp"
#include "tabular/line_reader.hpp"

namespace poise::tabular {

/// Streams the rows of a table of numbers as people save it. The separator, the header and the
/// decimal mark are judged from the first lines; titles, comments, empty rows and repeats of the
/// header are passed over.
///
///     TableReader table{LineReader(path)};
///     const auto power = table.find({"power", "watts"});
///     while (table.next()) use(table.number(*power));
class TableReader {
 public:
  /// `lines` must not have been read from yet.
  explicit TableReader(LineReader lines);

  [[nodiscard]] bool has_header() const { return !layout_.header_line.empty(); }
  [[nodiscard]] const std::vector<Column>& columns() const { return layout_.columns; }
  /// The first rows, for judging what a column holds before reading it.
  [[nodiscard]] const std::vector<Row>& sample() const { return layout_.sample; }
  [[nodiscard]] const LineReader& lines() const { return lines_; }

  /// The column with the earliest of these names (see Column::name). Refuses two of one name.
  [[nodiscard]] std::optional<std::size_t> find(
      std::initializer_list<std::string_view> names) const;
  /// The column that a user asked for by title, name or position from 1; else an InputError.
  [[nodiscard]] std::size_t choose(std::string_view typed) const;
  /// "'Power (W)'", or "column 2" without a header.
  [[nodiscard]] std::string label(std::size_t column) const;

  /// Moves to the next row. One with more cells than there are columns is refused.
  bool next();

  /// Trimmed and unquoted; empty past the end of a short row.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < splitter_.cells().size() ? splitter_.cells()[column] : std::string_view();
  }
  [[nodiscard]] std::size_t cell_count() const { return splitter_.cells().size(); }

  /// Empty for a missing value. Anything else but a finite number is refused, as is a unit in the
  /// cell other than unit(column).
  [[nodiscard]] std::optional<double> number(std::size_t column) const;
  /// The same, as text in C's spelling.
  [[nodiscard]] std::optional<std::string> number_text(std::size_t column) const;
  /// The header's unit, or else the one in the column's first cells.
  [[nodiscard]] const std::string& unit(std::size_t column) const {
    return layout_.columns[column].unit;
  }
  [[nodiscard]] DecimalMark decimal_mark() const { return layout_.decimal_mark; }

  /// Throws InputError: "FILE, line N: MESSAGE".
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    lines_.fail(format, std::forward<Args>(args)...);
  }

 private:
  void read_rest_of_quote(std::string_view line);

  LineReader lines_;
  Layout layout_;
  CellSplitter splitter_;
  std::string long_row_;
};

}  // namespace poise::tabular
