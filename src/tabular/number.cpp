#include "tabular/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "support/names.hpp"
#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

char decimal_letter(DecimalMark mark) { return mark == DecimalMark::kComma ? ',' : '.'; }

/// Whether `digits` reads like 12,345,678 with `mark` for the commas.
bool in_thousands(std::string_view digits, char mark) {
  const std::size_t first = digits.find(mark);
  if (first == 0 || first > 3 || digits.front() == '0' || (digits.size() - first) % 4 != 0) {
    return false;
  }
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const bool between_groups = i >= first && (i - first) % 4 == 0;
    if (between_groups ? digits[i] != mark : !is_digit(digits[i])) return false;
  }
  return true;
}

/// Takes digits and marks off `text`. Spaces and apostrophes between digits become '_'.
std::string consume_digits(std::string_view& text) {
  std::string digits;
  while (!text.empty()) {
    if (is_digit(text.front()) || text.front() == '.' || text.front() == ',') {
      digits += text.front();
      text.remove_prefix(1);
      continue;
    }
    std::string_view rest = text;
    const bool gap = consume(rest, " ") || consume(rest, "'") || consume(rest, "\u00A0") ||
                     consume(rest, "\u202F") || consume(rest, "\u2019");
    if (!gap || rest.empty() || !is_digit(rest.front())) break;
    digits += '_';
    text = rest;
  }
  return digits;
}

}  // namespace

std::optional<double> consume_number(std::string_view& text, DecimalMark mark) {
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_letter(mark));
  double value = 0;
  const auto [end, error] =
      fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value, options);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

std::optional<std::int64_t> scaled_integer(std::string_view text, int exponent, DecimalMark mark) {
  constexpr std::uint64_t kRoomForDigit = (UINT64_MAX - 9) / 10;
  const bool negative = consume(text, "-");
  std::uint64_t value = 0;
  bool any_digit = false;
  bool fraction = false;
  const char* at = text.data();
  const char* const end = at + text.size();
  for (; at != end; ++at) {
    if (is_digit(*at)) {
      any_digit = true;
      const bool fits = value <= kRoomForDigit;
      if (fits) value = value * 10 + (*at - '0');
      exponent += (fits ? 0 : 1) - (fraction ? 1 : 0);
    } else if (*at == decimal_letter(mark) && !fraction) {
      fraction = true;
    } else {
      break;
    }
  }
  if (!any_digit) return std::nullopt;
  if (at != end) {
    std::string_view power(at + 1, end);
    consume(power, "+");
    std::int16_t shift = 0;
    const auto parsed = std::from_chars(power.data(), end, shift);
    if ((*at | 0x20) != 'e' || parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
    exponent += shift;
  }
  for (; exponent > 0 && value != 0; --exponent) {
    if (value > kRoomForDigit) return std::nullopt;
    value *= 10;
  }
  for (; exponent < 0 && value != 0; ++exponent) {
    value = value / 10 + (exponent == -1 && value % 10 >= 5 ? 1 : 0);
  }
  if (value > INT64_MAX) return std::nullopt;
  return negative ? -static_cast<std::int64_t>(value) : static_cast<std::int64_t>(value);
}

std::optional<Quantity> parse_quantity(std::string_view cell, DecimalMark mark) {
  const bool negative = !consume(cell, "+") && (consume(cell, "-") || consume(cell, "\u2212"));
  std::string digits = consume_digits(cell);
  Quantity quantity{};

  std::size_t decimal = digits.find_last_of(".,");
  if (decimal != digits.npos) {
    const DecimalMark as_decimal =
        digits[decimal] == '.' ? DecimalMark::kPoint : DecimalMark::kComma;
    if (!in_thousands(digits, digits[decimal])) {
      quantity.evidence = as_decimal;
    } else if (decimal > 3 || (mark != DecimalMark::kUnknown && mark != as_decimal)) {
      decimal = digits.npos;
    } else {
      quantity.ambiguous = mark == DecimalMark::kUnknown && as_decimal == DecimalMark::kComma;
    }
  }
  std::string whole = digits.substr(0, decimal);
  if (const std::size_t at = whole.find_first_of(".,_"); at != whole.npos) {
    const char group = whole[at];
    if (!in_thousands(whole, group)) return std::nullopt;
    std::erase(whole, group);
  }
  quantity.number = (negative ? "-" : "") + whole;
  if (decimal != digits.npos) quantity.number += '.' + digits.substr(decimal + 1);

  const std::size_t length = quantity.number.size();
  quantity.number += cell;  // It may begin with an exponent.
  std::string_view rest = quantity.number;
  if (!consume_number(rest) || rest.size() > cell.size()) return std::nullopt;
  quantity.number.resize(length + cell.size() - rest.size());
  quantity.unit = trimmed(cell.substr(cell.size() - rest.size()));
  const auto in_unit = [](char letter) {
    return is_letter(letter) || letter == '%' || (letter & 0x80) != 0;
  };
  if (!std::ranges::all_of(quantity.unit, in_unit)) return std::nullopt;
  return quantity;
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 11> kWords = {"-",   "--",   "?",    "na",   "n/a", "#n/a",
                                                       "nan", "-nan", "null", "none", "off"};
  if (cell.empty() || (cell.front() == '[' && cell.back() == ']')) return true;
  return std::ranges::find(kWords, lower_case(cell)) != kWords.end();
}

}  // namespace poise::tabular
