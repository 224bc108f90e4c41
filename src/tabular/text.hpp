#pragma once

#include <string>
#include <string_view>

namespace poise::tabular {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes `prefix` from `text` if it is there.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Text from a file, made fit for a one-line message: short and without control characters.
inline std::string shown(std::string_view text) {
  constexpr std::size_t kMaxShown = 60;
  std::string safe(text.substr(0, kMaxShown));
  for (char& letter : safe) {
    if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7f') letter = ' ';
  }
  return text.size() > kMaxShown ? safe + "..." : safe;
}

}  // namespace poise::tabular
