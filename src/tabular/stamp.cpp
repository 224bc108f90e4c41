#include "tabular/stamp.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

#include "support/names.hpp"
#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

struct Digits {
  int value = 0;
  int count = 0;
};

Digits take_digits(std::string_view& text, int most) {
  Digits digits;
  for (; digits.count < most && !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
    digits = {digits.value * 10 + (text.front() - '0'), digits.count + 1};
  }
  return digits;
}

void skip_any(std::string_view& text, std::string_view marks) {
  while (!text.empty() && std::ranges::find(marks, text.front()) != marks.end())
    text.remove_prefix(1);
}

/// Takes a name, whole or cut to three letters or more. Gives its place from 1, or 0.
int take_name(std::string_view& text, std::span<const std::string_view> names) {
  const std::size_t length = std::ranges::find_if_not(text, is_letter) - text.begin();
  if (length < 3) return 0;
  const std::string word = lower_case(text.substr(0, length));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].starts_with(word)) continue;
    text.remove_prefix(length);
    return static_cast<int>(i) + 1;
  }
  return 0;
}

bool take_year(std::string_view& text, Stamp& stamp) {
  const Digits year = take_digits(text, 4);
  stamp.year = year.count == 2 ? year.value + (year.value < 69 ? 2000 : 1900) : year.value;
  return year.count == 2 || year.count == 4;
}

bool starts_with_clock(std::string_view text) {
  return take_digits(text, 2).count > 0 && text.starts_with(':');
}

/// Leaves the year 0 where it follows the time, as in the output of `date`.
bool take_date(std::string_view& text, Stamp& stamp) {
  if (take_name(text, kWeekdays) != 0) skip_any(text, ", ");
  if (stamp.month = take_name(text, kMonths); stamp.month != 0) {
    skip_any(text, " .-");
    stamp.day = take_digits(text, 2).value;
    skip_any(text, " ,-");
    return starts_with_clock(text) || take_year(text, stamp);
  }
  const Digits first = take_digits(text, 8);
  if (first.count == 8 && text.starts_with('T')) {
    stamp.year = first.value / 10'000;
    stamp.month = first.value / 100 % 100;
    stamp.day = first.value % 100;
    return true;
  }
  if (first.count == 0 || text.empty()) return false;
  const std::string_view mark = text.substr(0, 1);
  skip_any(text, "-/. ");
  stamp.month = take_name(text, kMonths);
  const bool named = stamp.month != 0;
  if (!named) stamp.month = take_digits(text, 2).value;
  if (stamp.month == 0 || (!named && (mark == " " || !text.starts_with(mark)))) return false;
  skip_any(text, "-/., ");
  if (first.count == 4) {
    stamp.year = first.value;
    stamp.day = take_digits(text, 2).value;
    return true;
  }
  stamp.day = first.value;
  stamp.order_open = !named && mark != ".";
  return first.count <= 2 && take_year(text, stamp);
}

bool take_clock(std::string_view& text, Stamp& stamp) {
  Digits hour = take_digits(text, 2);
  consume(text, ":");
  const Digits minute = take_digits(text, 2);
  const bool has_seconds = consume(text, ":") || (!text.empty() && is_digit(text.front()));
  const Digits second = has_seconds ? take_digits(text, 2) : Digits{0, 2};
  Digits fraction;
  if (has_seconds && (consume(text, ".") || consume(text, ","))) {
    fraction = take_digits(text, 9);
    skip_any(text, "0123456789");
    for (; fraction.count < 9; ++fraction.count) fraction.value *= 10;
  }
  skip_any(text, " ");
  consume(text, "\u202F");
  if (text.size() >= 2 && (text[1] | 0x20) == 'm' &&
      ((text[0] | 0x20) == 'a' || (text[0] | 0x20) == 'p')) {
    if (hour.value > 12) return false;
    hour.value = hour.value % 12 + ((text[0] | 0x20) == 'p' ? 12 : 0);
    text.remove_prefix(2);
  }
  stamp.clock_ns =
      ((hour.value * 60 + minute.value) * 60 + second.value) * kSecondNs + fraction.value;
  return minute.count == 2 && second.count == 2 && hour.value < 24 && minute.value < 60 &&
         second.value <= 60;
}

bool take_zone(std::string_view& text, Stamp& stamp) {
  skip_any(text, " ");
  stamp.has_zone =
      consume(text, "Z") || consume(text, "z") || consume(text, "UTC") || consume(text, "GMT");
  const int sign = consume(text, "+") ? 1 : consume(text, "-") ? -1 : 0;
  if (sign == 0) return true;
  const Digits hours = take_digits(text, 2);
  consume(text, ":");
  const int minutes = take_digits(text, 2).value;
  stamp.has_zone = true;
  stamp.clock_ns -= kSecondNs * sign * (hours.value * 60 + minutes) * 60;
  return hours.count > 0 && hours.value < 24 && minutes < 60;
}

}  // namespace

std::optional<std::int64_t> Stamp::ns(DateOrder order) const {
  if (!has_date) return clock_ns;
  const bool swapped = order_open && order == DateOrder::kMonthFirst;
  const std::chrono::year_month_day date(std::chrono::year(year),
                                         std::chrono::month(swapped ? day : month),
                                         std::chrono::day(swapped ? month : day));
  // 64 bits of nanoseconds end in 2262.
  if (!date.ok() || year < 1900 || year > 2200) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kDayNs + clock_ns;
}

std::optional<Stamp> parse_stamp(std::string_view text) {
  Stamp stamp;
  stamp.has_date = !starts_with_clock(text);
  if (stamp.has_date) {
    if (!take_date(text, stamp)) return std::nullopt;
    skip_any(text, "Tt_, ");
    if (text.empty()) return stamp;
  }
  if (!take_clock(text, stamp) || !take_zone(text, stamp)) return std::nullopt;
  skip_any(text, " ");
  if (stamp.has_date && stamp.year == 0 && !take_year(text, stamp)) return std::nullopt;
  return text.empty() ? std::optional(stamp) : std::nullopt;
}

}  // namespace poise::tabular
