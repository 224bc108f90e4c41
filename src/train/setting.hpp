#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "poise/core/range.hpp"
#include "support/json.hpp"
#include "support/names.hpp"

namespace poise {

/// One named member of a configuration, which it refers to.
struct Setting {
  std::string_view key;
  std::string_view help;
  /// Takes a value from a TOML file, or the text of a flag. Throws InputError if it is unfit.
  std::function<void(const Json&)> assign;
  /// The present value, in TOML.
  std::function<std::string()> text;

  /// A line of TOML that sets `name` to it, with the help as a comment.
  [[nodiscard]] std::string explained(std::string_view name) const;
};

/// Inclusive.
struct Limits {
  double low;
  double high;
};

Setting setting(std::string_view key, bool& member, std::string_view help);
Setting setting(std::string_view key, int& member, Limits limits, std::string_view help);
Setting setting(std::string_view key, std::int64_t& member, Limits limits, std::string_view help);
Setting setting(std::string_view key, float& member, Limits limits, std::string_view help);
/// Up to `longest` letters, digits and characters of `also`. Any other becomes '_', so that the
/// text is safe in a file's name, a comment or a page.
Setting setting(std::string_view key, std::string& member, std::string_view also,
                std::size_t longest, std::string_view help);
/// A number, or [low, high].
Setting setting(std::string_view key, Range& member, Limits limits, std::string_view help);
/// A list of [low, high], each with some width.
Setting setting(std::string_view key, std::vector<Range>& member, Limits limits,
                std::string_view help);
/// A list of at most `longest` whole numbers, or one alone.
Setting setting(std::string_view key, std::vector<int>& member, Limits limits, std::size_t longest,
                std::string_view help);

/// The text of a string, and the JSON of anything else.
std::string plain_text(const Json& value);

/// An enumeration, whose values have `names` in order.
template <class Enum>
Setting setting(std::string_view key, Enum& member, std::span<const std::string_view> names,
                std::string_view help) {
  return {key, help,
          [=, &member](const Json& value) {
            member = static_cast<Enum>(find_name(key, plain_text(value), names));
          },
          [=, &member] { return '"' + std::string(names[static_cast<int>(member)]) + '"'; }};
}

}  // namespace poise
