#include "tabular/cells.hpp"

#include <csv.h>

#include <algorithm>
#include <new>

#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

/// Blanks also stand inside "2024-01-31 10:00:00 PM" and "Power (W)".
bool continues_cell(std::string_view cell, std::string_view word) {
  if (!is_digit(cell.front())) return word.front() == '(' || word.front() == '[';
  if (cell.find(':') != cell.npos) return word == "AM" || word == "PM" || word == "UTC";
  const auto date_mark = [](char letter) {
    return letter == '-' || letter == '/' || letter == '.';
  };
  return word.find(':') <= 2 && std::ranges::count_if(cell, date_mark) == 2;
}

}  // namespace

bool CellSplitter::split(std::string_view row) {
  cells_.clear();
  if (row.find('"') != row.npos) return split_quoted(row);
  if (separator_ == ' ') {
    split_at_blanks(row);
    return true;
  }
  const char* start = row.data();
  const char* const end = start + row.size();
  for (const char* at = start; at != end; ++at) {
    if (*at != separator_) continue;
    cells_.push_back(trimmed({start, at}));
    start = at + 1;
  }
  cells_.push_back(trimmed({start, end}));
  return true;
}

void CellSplitter::split_at_blanks(std::string_view row) {
  const bool may_join =
      row.find(':') != row.npos || row.find('(') != row.npos || row.find('[') != row.npos;
  const char* const end = row.data() + row.size();
  for (const char* at = row.data(); (at = std::find_if_not(at, end, is_blank)) != end;) {
    const std::string_view word(at, std::find_if(at, end, is_blank));
    at += word.size();
    if (may_join && !cells_.empty() && continues_cell(cells_.back(), word)) {
      cells_.back() = {cells_.back().data(), at};
    } else {
      cells_.push_back(word);
    }
  }
}

bool CellSplitter::split_quoted(std::string_view row) {
  // Unquoting only shortens, so the cells never move.
  unquoted_.clear();
  unquoted_.reserve(row.size());
  const auto add_cell = [](void* text, std::size_t size, void* context) {
    auto& self = *static_cast<CellSplitter*>(context);
    if (size == 0 && self.separator_ == ' ') return;
    const char* start = self.unquoted_.data() + self.unquoted_.size();
    self.unquoted_.insert(self.unquoted_.end(), static_cast<char*>(text),
                          static_cast<char*>(text) + size);
    self.cells_.push_back(trimmed({start, size}));
  };
  csv_parser parser;
  csv_init(&parser, CSV_STRICT_FINI);
  csv_set_delim(&parser, separator_);
  const bool parsed =
      csv_parse(&parser, row.data(), row.size(), add_cell, nullptr, this) == row.size();
  // Stray quotes inside a cell are text, but one that is left open is an error.
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const bool closed = csv_fini(&parser, add_cell, nullptr, this) == 0;
  csv_free(&parser);
  if (!parsed) throw std::bad_alloc();
  return closed;
}

}  // namespace poise::tabular
