#include "support/json.hpp"

namespace poise {

Json parse_json(std::string_view text, bool allow_exceptions) {
  constexpr int kDeepest = 100;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > kDeepest) text = text.substr(0, at);
  }
  return Json::parse(text, nullptr, allow_exceptions);
}

}  // namespace poise
