#include "tabular/column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/names.hpp"
#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto kPrefixes = std::to_array<Spelling>({{"", ""},
                                                    {"milli", "m"},
                                                    {"micro", "u"},
                                                    {"nano", "n"},
                                                    {"kilo", "k"},
                                                    {"m", "m"},
                                                    {"u", "u"},
                                                    {"µ", "u"},
                                                    {"μ", "u"},
                                                    {"n", "n"},
                                                    {"k", "k"}});
constexpr auto kScalable = std::to_array<Spelling>({{"s", "s"},
                                                    {"sec", "s"},
                                                    {"second", "s"},
                                                    {"w", "w"},
                                                    {"watt", "w"},
                                                    {"v", "v"},
                                                    {"volt", "v"},
                                                    {"a", "a"},
                                                    {"amp", "a"},
                                                    {"ampere", "a"},
                                                    {"j", "j"},
                                                    {"joule", "j"},
                                                    {"ws", "j"},
                                                    {"wh", "wh"},
                                                    {"ah", "ah"}});
constexpr auto kFixed = std::to_array<Spelling>(
    {{"min", "min"},   {"minute", "min"}, {"h", "h"},      {"hr", "h"},    {"hour", "h"},
     {"millis", "ms"}, {"micros", "us"},  {"nanos", "ns"}, {"%", "%"},     {"pct", "%"},
     {"percent", "%"}, {"c", "c"},        {"°c", "c"},     {"degc", "c"},  {"celsius", "c"},
     {"°f", "f"},      {"byte", "b"},     {"kib", "kib"},  {"mib", "mib"}, {"gib", "gib"},
     {"kb", "kb"},     {"mb", "mb"},      {"gb", "gb"}});

/// Splits at punctuation and where camelCase starts a word, but not inside "mW" or "kWh".
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char letter : text) {
    const bool in_word = is_letter(letter) || is_digit(letter) || (letter & 0x80) != 0;
    const std::string& word = words.back();
    const bool hump = letter >= 'A' && letter <= 'Z' && word.size() > 2 && word.back() >= 'a' &&
                      word.back() <= 'z';
    if (!word.empty() && (!in_word || hump)) words.emplace_back();
    if (in_word || letter == '%') words.back() += letter;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

std::optional<std::string> known_unit(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  const auto spells = [](std::string_view word, std::string_view unit) {
    return consume(word, unit) && (word.empty() || (word == "s" && unit.size() > 1));
  };
  for (const auto& [spelling, unit] : kFixed) {
    if (spells(lower, spelling)) return std::string(unit);
  }
  for (const auto& [prefix_spelling, prefix] : kPrefixes) {
    std::string_view rest = lower;
    if (!consume(rest, prefix_spelling)) continue;
    for (const auto& [spelling, unit] : kScalable) {
      if (spells(rest, spelling)) return fmt::format("{}{}", prefix, unit);
    }
  }
  return std::nullopt;
}

bool Column::has_word(std::string_view word) const {
  return fmt::format(" {} ", name).find(fmt::format(" {} ", word)) != std::string::npos;
}

Column parse_column(std::string_view title) {
  Column column{.title = std::string(title)};
  const std::size_t open = title.find_last_of("([");
  if (open != title.npos && open > 0 && (title.ends_with(')') || title.ends_with(']'))) {
    const std::string_view inside = title.substr(open + 1, title.size() - open - 2);
    column.unit = known_unit(inside).value_or(lower_case(trimmed(inside)));
    title = title.substr(0, open);
  }
  // sysstat and Windows put this unit first: "%util", "% Idle Time". Octave starts a header so.
  const bool percent = title.size() > 1 && consume(title, "%");
  std::vector<std::string> words = words_of(title);
  if (column.unit.empty() && !words.empty()) {
    column.unit = known_unit(words.back()).value_or("");
    // A lone "Seconds" or "Watts" is both the name and the unit.
    if (!column.unit.empty() && words.size() > 1) words.pop_back();
    if (words.size() > 1 && lower_case(words.back()) == "in" && !column.unit.empty() &&
        title.find('_') == title.npos)
      words.pop_back();
  }
  if (percent && column.unit.empty()) column.unit = "%";
  column.name = lower_case(fmt::format("{}", fmt::join(words, " ")));
  return column;
}

}  // namespace poise::tabular
