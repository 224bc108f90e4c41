#include "measure/cost_files.hpp"

#include <fmt/core.h>

#include "support/files.hpp"
#include "tabular/text.hpp"

namespace poise::measure {

std::filesystem::path next_telemetry(const std::filesystem::path& folder, std::string_view tag) {
  std::filesystem::path path = folder / fmt::format("telemetry{}.csv", tag);
  for (int sitting = 2; std::filesystem::exists(path); ++sitting)
    path = folder / fmt::format("telemetry{}-{}.csv", tag, sitting);
  return path;
}

std::string sitting_tag(const Json& cost) {
  const Json name = cost.value("own", cost).value("telemetry", Json());
  const std::string stem =
      std::filesystem::path(name.is_string() ? name.get<std::string>() : "").stem();
  std::string_view tag = stem;
  tabular::consume(tag, "telemetry");
  return std::string(tag);
}

void save_cost(const std::filesystem::path& folder, const Json& cost) {
  write_file(folder / fmt::format("cost{}.json", sitting_tag(cost)), json_text(cost));
}

Json read_json(const std::filesystem::path& path) {
  constexpr std::size_t kMaxBytes = 64 << 20;
  return parse_json(read_file(path, kMaxBytes), false);
}

Json summarised_cost(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "summary.json";
  const Json summary = std::filesystem::exists(path) ? read_json(path) : Json();
  return summary.contains("cost") && summary.at("cost").is_object() ? summary.at("cost") : Json();
}

}  // namespace poise::measure
