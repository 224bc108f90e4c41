#include "support/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "support/error.hpp"

namespace poise {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter != to[j - 1] ? 1 : 0);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

/// People leave out or mistake the section of a dotted key, so its last part counts by itself too.
std::size_t part_distance(std::string_view typed, std::string_view known) {
  const std::size_t part = edit_distance(last_part(typed), last_part(known));
  const bool abbreviated = known.find(last_part(typed)) != std::string_view::npos;
  return abbreviated ? std::min<std::size_t>(part, 1) : part;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::size_t find_name(std::string_view kind, std::string_view name,
                      std::span<const std::string_view> known) {
  constexpr std::size_t kMaxShown = 80;
  constexpr std::size_t kMaxListed = 14;
  const std::string typed = lower_case(name);
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (lower_case(known[i]) == typed) return i;
  }
  const std::string start = typed.substr(0, kMaxShown);
  const std::string_view nearest = std::ranges::min(known, {}, [&](std::string_view candidate) {
    const std::string lower = lower_case(candidate);
    return edit_distance(start, lower) + 3 * part_distance(start, lower);
  });
  // A far-fetched guess may be a valid name that does something else.
  const bool near = part_distance(start, lower_case(nearest)) <= last_part(start).size() / 3 + 1;
  const std::string choices =
      known.size() <= kMaxListed ? fmt::format(" (choices: {})", fmt::join(known, ", ")) : "";
  throw InputError("unknown {} '{}'{}{}", kind, name.substr(0, kMaxShown),
                   near ? fmt::format("; did you mean '{}'?", nearest) : "", choices);
}

}  // namespace poise
