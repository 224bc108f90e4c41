#include "train/assignments.hpp"

#include "support/names.hpp"
#include "support/toml.hpp"
#include "train/settings.hpp"

namespace poise {
namespace {

/// Dates and tables within lists become null, which no setting takes.
Json json_of(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* text = node.as_string()) return text->get();
  if (!node.is_array()) return nullptr;
  Json list = Json::array();
  for (const toml::node& item : *node.as_array()) list.push_back(json_of(item));
  return list;
}

void flatten(const toml::table& table, const std::string& prefix, std::string_view origin,
             Assignments& assignments) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + lower_case(name.str());
    if (node.is_table()) {
      flatten(*node.as_table(), key + '.', origin, assignments);
    } else if (key != "format") {
      assignments.push_back(
          {key, json_of(node), fmt::format("{}, line {}", origin, node.source().begin.line)});
    } else if (node.value_or(0.0) != kConfigFormat) {
      throw InputError("{} is not in format {}; a later Poise may read it", origin, kConfigFormat);
    }
  }
}

Assignments assignments_in_table(const toml::table& table, std::string_view origin) {
  Assignments assignments;
  flatten(table, "", origin, assignments);
  return assignments;
}

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

Assignments operator+(Assignments lower, const Assignments& higher) {
  lower.insert(lower.end(), higher.begin(), higher.end());
  return lower;
}

Assignments assignments_in_toml(std::string_view text, std::string_view origin) {
  return assignments_in_table(parse_toml(text, origin), origin);
}

Assignments assignments_in_file(const std::filesystem::path& path) {
  return assignments_in_table(read_toml(path), path.string());
}

Assignment assignment_in_flag(std::string_view flag) {
  const std::size_t equals = flag.find('=');
  if (equals == std::string_view::npos) throw InputError("expected KEY=VALUE, not '{}'", flag);
  const std::string_view text = without_spaces(flag.substr(equals + 1));
  Assignment assignment{lower_case(without_spaces(flag.substr(0, equals))), text};
  // Settings read numbers and words from text themselves, so only lists and quotes need TOML.
  if (text.find_first_of("[\"'") == 0) {
    assignment.value = json_of(*parse_toml(fmt::format("v = {}", text), flag).get("v"));
  }
  return assignment;
}

}  // namespace poise
