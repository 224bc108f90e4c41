#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poise::tabular {

/// A header cell taken apart. "Arrival Time (ms)", "arrival_time_ms" and "arrivalTime[ms]" all have
/// the name "arrival time" and the unit "ms". Without a header, everything is empty.
struct Column {
  std::string title;  ///< As written.
  std::string name;   ///< Lower-case words, a space between them.
  std::string unit;   ///< Lower case and in its short form: "s" for "Seconds", "uw" for "µW".

  /// Whether `word` (lower case) is one of the name's words.
  [[nodiscard]] bool has_word(std::string_view word) const;
};

Column parse_column(std::string_view title);

/// The short form of a unit of time, power, energy, voltage, current, temperature or size.
std::optional<std::string> known_unit(std::string_view text);

}  // namespace poise::tabular
