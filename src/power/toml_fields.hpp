#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/error.hpp"
#include "support/names.hpp"
#include "support/toml.hpp"
#include "tabular/text.hpp"

namespace poise::power {

/// One table of a TOML file, which may hold only `keys`. Errors name the line.
class TomlFields {
 public:
  static constexpr double kMaxFigure = 1e12;

  TomlFields(const toml::table& table, std::string_view origin,
             std::span<const std::string_view> keys)
      : table_(table), origin_(origin) {
    for (const auto& [key, value] : table) {
      try {
        const std::string_view known = keys[find_name("key", tabular::shown(key.str()), keys)];
        if (known != key.str()) throw InputError("write '{}' in lower case", known);
      } catch (const InputError& error) {
        fail(key.str(), error.what());
      }
    }
  }

  /// Names the line of `key`, or the table's if it has no such key.
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const {
    const toml::node* node = table_.contains(key) ? table_.get(key) : &table_;
    throw InputError("{}, line {}: {}", origin_, node->source().begin.line, cause);
  }

  template <class T>
  [[nodiscard]] T get(std::string_view key, std::string_view kind,
                      const std::optional<T>& fallback) const {
    const std::optional<T> value = table_.contains(key) ? table_[key].value<T>() : fallback;
    if (value) return *value;
    fail(key, table_.contains(key) ? fmt::format("{} must be {}", key, kind)
                                   : fmt::format("{} is missing", key));
  }

  [[nodiscard]] double figure(std::string_view key, std::optional<double> fallback = {},
                              double most = kMaxFigure) const {
    const auto value = get<double>(key, "a number", fallback);
    if (value >= 0 && value <= most) return value;
    fail(key, fmt::format("{} is {}, but must be from 0 to {:g}", key, value, most));
  }

  [[nodiscard]] std::string text(std::string_view key, const std::string& fallback) const {
    return get<std::string>(key, "text in quotes", fallback);
  }

 private:
  const toml::table& table_;
  std::string_view origin_;
};

}  // namespace poise::power
