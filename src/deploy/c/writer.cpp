#include "deploy/c/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

namespace poise::deploy::c {

std::string literal(float value) {
  // Compilers warn of denormal literals, and no decision turns on one.
  if (std::abs(value) < std::numeric_limits<float>::min()) return "0";
  std::string text = fmt::to_string(value);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string literal(std::int64_t value) { return fmt::to_string(value); }

std::string wrapped(const std::vector<std::string>& items) {
  constexpr std::size_t kColumns = 96;
  std::string text;
  std::size_t column = kColumns;
  for (const std::string& item : items) {
    if (column + item.size() >= kColumns) {
      text += "\n ";
      column = 1;
    }
    (text += ' ').append(item) += ',';
    column += item.size() + 2;
  }
  return text + '\n';
}

Writer::Writer(const Subject& subject) {
  std::string upper = subject.name;
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  set("name", subject.name);
  set("NAME", upper);
  set("sum", subject.precision == Precision::kF32 ? "float" : "int32_t");
  set("observations", subject.observations());
  set("inputs", subject.observations() + subject.past_actions());
  set("past", subject.past_actions());
}

std::string Writer::filled(std::string_view pattern) const {
  std::string text;
  for (auto next = pattern.begin(); next != pattern.end();) {
    const char mark = *next++;
    if (mark == '@') {
      text += values_.at("name") + '_';
    } else if (mark == '$') {
      const auto end =
          std::find_if(next, pattern.end(), [](char c) { return std::isalpha(c) == 0; });
      text += values_.at(std::string(next, end));
      next = end;
    } else {
      text += mark;
    }
  }
  return text;
}

void Writer::define_array(std::string_view type, int element_bytes, const std::string& name,
                          const std::vector<std::string>& items) {
  constants += filled(fmt::format("\nstatic const {} @{}[{}] = {{", type, name, items.size())) +
               wrapped(items) + "};\n";
  constant_sizes += filled(" +\n    sizeof @" + name);
  constant_bytes += std::ssize(items) * element_bytes;
}

}  // namespace poise::deploy::c
