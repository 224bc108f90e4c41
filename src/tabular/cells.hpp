#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poise::tabular {

/// The separator of a table with one column. A space stands for any run of blanks.
inline constexpr char kNoSeparator = '\0';

/// Cuts rows into trimmed cells. The cells point into the row or into this object.
class CellSplitter {
 public:
  explicit CellSplitter(char separator) : separator_(separator) {}

  /// False if the row ends inside quotes: then it goes on in the next line.
  bool split(std::string_view row);

  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  void split_at_blanks(std::string_view row);
  bool split_quoted(std::string_view row);

  char separator_;
  std::vector<std::string_view> cells_;
  std::vector<char> unquoted_;
};

}  // namespace poise::tabular
