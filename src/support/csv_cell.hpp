#pragma once

#include <string>
#include <string_view>

namespace poise {

/// Users' text as one CSV cell: quoted where it must be, and behind an apostrophe where a
/// spreadsheet would run it as a formula. Write numbers without this, or -1 becomes text.
inline std::string csv_cell(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula =
      first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
  if (!formula && text.find_first_of("\",;\t\r\n") == text.npos) return std::string(text);
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace poise
