#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/json.hpp"

namespace poise::report {

struct Table {
  /// Names its files, so it is never users' text.
  std::string id;
  std::string title;
  std::string caption;
  std::vector<std::string> columns;
  /// Each cell is a number, text, or null where unknown.
  std::vector<std::vector<Json>> rows;
  /// Show every digit, as for settings, in place of four.
  bool exact = false;
  /// On a narrow screen, each row becomes a card that shows all of its cells.
  bool cards = false;

  /// Drops the columns in which nothing is known.
  void drop_empty_columns();
  /// The first column becomes the header, and the header a column named `corner`.
  void transpose(const std::string& corner);

  /// A cell as people read it.
  [[nodiscard]] std::string text(const Json& cell) const;
  [[nodiscard]] bool is_numeric(std::size_t column) const;
  /// Numbers keep every digit.
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string markdown() const;
};

/// Four significant digits, but all of a whole part, in groups of three.
std::string readable(double value);

/// A figure with half its confidence interval, if it has one: "0.609 ± 0.28".
std::string readable(double value, std::optional<double> margin);

/// The first of `count` names: "a", or "a and 2 more".
std::string and_more(const std::string& first, std::size_t count);

/// Text as it is, and any other value as TOML has it.
std::string plain_text(const Json& value);

}  // namespace poise::report
