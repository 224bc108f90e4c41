#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabular/cells.hpp"
#include "tabular/column.hpp"
#include "tabular/number.hpp"

namespace poise::tabular {

using Row = std::vector<std::string>;

/// How a table is written, as judged from its first lines.
struct Layout {
  char separator = kNoSeparator;
  DecimalMark decimal_mark = DecimalMark::kUnknown;
  std::size_t lines_before_data = 0;
  std::string header_line;  ///< Empty if there is no header.
  std::vector<Column> columns;
  std::vector<Row> sample;  ///< The first rows of data, each as wide as `columns`.
};

Layout detect_layout(std::span<const std::string_view> lines);

/// Whether a line is no row: blank, a comment, only separators or a ruler.
bool is_filler(std::string_view line);

}  // namespace poise::tabular
