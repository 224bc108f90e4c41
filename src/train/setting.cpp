#include "train/setting.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <cstdlib>

#include "support/error.hpp"

namespace poise {
namespace {

[[noreturn]] void refuse(std::string_view key, const Json& value, std::string_view wanted) {
  constexpr std::size_t kMaxShown = 60;
  const std::string shown = value.is_number_float()
                                ? fmt::to_string(value.get<double>())
                                : value.dump(-1, ' ', false, Json::error_handler_t::replace);
  throw InputError("{} must be {}, not {}", key, wanted, shown.substr(0, kMaxShown));
}

/// NaN for what is no number. Text counts too, since TOML refuses such spellings as ".5".
double number_in(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string()) return NAN;
  const auto& text = value.get_ref<const std::string&>();
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return text.empty() || *end != '\0' ? NAN : number;
}

float real_in(std::string_view key, const Json& value, Limits limits) {
  // Limits are compared as floats, so that a value at its limit can be saved and read back.
  const auto number = static_cast<float>(number_in(value));
  if (!(number >= static_cast<float>(limits.low) && number <= static_cast<float>(limits.high))) {
    refuse(key, value, fmt::format("a number from {} to {}", limits.low, limits.high));
  }
  return number;
}

std::int64_t whole_in(std::string_view key, const Json& value, Limits limits) {
  const double number = number_in(value);
  if (!(number >= limits.low && number <= limits.high) || number != std::floor(number)) {
    refuse(key, value,
           fmt::format("a whole number from {:.0f} to {:.0f}", limits.low, limits.high));
  }
  return static_cast<std::int64_t>(number);
}

Range range_in(std::string_view key, const Json& value, Limits limits) {
  if (!value.is_array()) return real_in(key, value, limits);
  if (value.size() != 2) refuse(key, value, "a number or [low, high]");
  const Range range(real_in(key, value[0], limits), real_in(key, value[1], limits));
  if (range.low > range.high) refuse(key, value, "[low, high], with low first");
  return range;
}

std::string range_text(Range range) {
  return range.low == range.high ? fmt::to_string(range.low)
                                 : fmt::format("[{}, {}]", range.low, range.high);
}

template <class Whole>
Setting whole_setting(std::string_view key, Whole& member, Limits limits, std::string_view help) {
  return {key, help,
          [=, &member](const Json& value) {
            member = static_cast<Whole>(whole_in(key, value, limits));
          },
          [&member] { return fmt::to_string(member); }};
}

}  // namespace

std::string Setting::explained(std::string_view name) const {
  return fmt::format("{:<32}  # {}\n", fmt::format("{} = {}", name, text()), help);
}

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Setting setting(std::string_view key, bool& member, std::string_view help) {
  return {key, help,
          [=, &member](const Json& value) {
            const std::string word = lower_case(plain_text(value));
            if (word != "true" && word != "false") refuse(key, value, "true or false");
            member = word == "true";
          },
          [&member] { return fmt::to_string(member); }};
}

Setting setting(std::string_view key, int& member, Limits limits, std::string_view help) {
  return whole_setting(key, member, limits, help);
}

Setting setting(std::string_view key, std::int64_t& member, Limits limits, std::string_view help) {
  return whole_setting(key, member, limits, help);
}

Setting setting(std::string_view key, float& member, Limits limits, std::string_view help) {
  return {key, help, [=, &member](const Json& value) { member = real_in(key, value, limits); },
          [&member] { return fmt::to_string(member); }};
}

Setting setting(std::string_view key, std::string& member, std::string_view also,
                std::size_t longest, std::string_view help) {
  return {key, help,
          [=, &member](const Json& value) {
            member = plain_text(value).substr(0, longest);
            for (char& letter : member) {
              const bool plain = letter > 0 && std::isalnum(letter) != 0;
              if (!plain && also.find(letter) == std::string_view::npos) letter = '_';
            }
          },
          [&member] { return '"' + member + '"'; }};
}

Setting setting(std::string_view key, Range& member, Limits limits, std::string_view help) {
  return {key, help, [=, &member](const Json& value) { member = range_in(key, value, limits); },
          [&member] { return range_text(member); }};
}

Setting setting(std::string_view key, std::vector<Range>& member, Limits limits,
                std::string_view help) {
  constexpr float kNarrowest = 1e-30F;
  return {key, help,
          [=, &member](const Json& value) {
            member.clear();
            for (const Json& pair : value) {
              member.push_back(range_in(key, pair, limits));
              if (member.back().width() < kNarrowest) {
                refuse(key, value, "a list of [low, high], each low below its high");
              }
            }
          },
          [&member] {
            std::vector<std::string> pairs;
            pairs.reserve(member.size());
            for (const Range range : member) pairs.push_back(range_text(range));
            return fmt::format("[{}]", fmt::join(pairs, ", "));
          }};
}

Setting setting(std::string_view key, std::vector<int>& member, Limits limits, std::size_t longest,
                std::string_view help) {
  return {key, help,
          [=, &member](const Json& value) {
            // A flag may leave out the brackets.
            const Json list = value.is_string()
                                  ? Json::parse('[' + plain_text(value) + ']', nullptr, false)
                                  : value;
            if (list.is_discarded() || list.size() > longest) {
              refuse(key, value, fmt::format("a list of at most {} whole numbers", longest));
            }
            member.clear();
            for (const Json& item : list) {
              member.push_back(static_cast<int>(whole_in(key, item, limits)));
            }
          },
          [&member] { return fmt::format("[{}]", fmt::join(member, ", ")); }};
}

}  // namespace poise
