#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace poise {

using Json = nlohmann::ordered_json;

/// Unknown is null, never 0.
template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

/// Json::parse for a file. The library copies values by recursion, so one that is nested deeply
/// enough to overflow the stack counts as unreadable.
Json parse_json(std::string_view text, bool allow_exceptions = true);

/// Indented and ending in a newline. Bytes that are not UTF-8, as in some file names, are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace poise
