#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace poise::tabular {

/// What a file's other numbers say about "1,234" and "1.234". When unknown, the first is refused
/// and the second has a decimal point.
enum class DecimalMark : std::uint8_t { kUnknown, kPoint, kComma };

/// Reads the finite number, in C's spelling, with which `text` begins, and removes it from `text`.
std::optional<double> consume_number(std::string_view& text, DecimalMark mark = {});

/// All of `text` as a finite number in C's spelling.
inline std::optional<double> plain_number(std::string_view text, DecimalMark mark = {}) {
  const std::optional<double> value = consume_number(text, mark);
  return text.empty() ? value : std::nullopt;
}

/// `text` x 10^`exponent` rounded to an integer, exactly. Empty if it is no number in C's spelling
/// or does not fit.
std::optional<std::int64_t> scaled_integer(std::string_view text, int exponent,
                                           DecimalMark mark = {});

/// A cell such as "1.234,5 mW", taken apart.
struct Quantity {
  std::string number;     ///< In C's spelling.
  std::string_view unit;  ///< Whatever followed it.
  DecimalMark evidence;   ///< The mark that this cell proves by itself.
  bool ambiguous;         ///< "1,234" with nothing to say which it is.
};
std::optional<Quantity> parse_quantity(std::string_view cell, DecimalMark mark);

/// Whether the cell says that there is no value: empty, "-", "NaN", "[N/A]", "OFF" and the like.
bool is_missing(std::string_view cell);

}  // namespace poise::tabular
