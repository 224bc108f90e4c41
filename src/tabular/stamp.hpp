#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace poise::tabular {

inline constexpr std::int64_t kSecondNs = 1'000'000'000;
inline constexpr std::int64_t kDayNs = 86'400 * kSecondNs;

/// How 01/02/2024 is read.
enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

/// A date, a time of day or both, as written.
struct Stamp {
  bool has_date = false;
  bool has_zone = false;
  bool order_open = false;  ///< `day` and `month` may be the other way round.
  int year = 0;
  int month = 0;
  int day = 0;
  std::int64_t clock_ns = 0;  ///< Since midnight, less the zone's offset.

  /// Nanoseconds since 1970; in UTC if it has a zone. Empty if there is no such date in `order`.
  [[nodiscard]] std::optional<std::int64_t> ns(DateOrder order) const;
};

/// Reads ISO 8601 and RFC 2822, 2024/01/31, 31.01.2024, 1/31/24, 31-Jan-2024 and January 31, 2024,
/// with or without a time such as 9:05, 09:05:01.25 or 9:05:01 PM and a zone; or a time alone.
std::optional<Stamp> parse_stamp(std::string_view text);

}  // namespace poise::tabular
