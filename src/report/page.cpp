#include "report/page.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "report/page_template.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"

namespace poise::report {
namespace {

constexpr std::array kStyleNames = {"line",      "faint",    "dots",  "steps",
                                    "histogram", "labelled", "ticks", "bars"};

/// Whole numbers are the shorter for having no ".0".
Json short_number(double value) {
  const bool whole = value == std::round(value) && std::abs(value) < 1e15;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json to_decimals(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return short_number(std::round(value * scale) / scale);
}

Json numbers_json(const std::vector<double>& values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(short_number(value));
  return list;
}

Json axis_json(const Axis& axis) {
  return {{"label", axis.label},
          {"logarithmic", axis.logarithmic},
          {"categories", axis.categories},
          {"reach", axis.reach}};
}

Json part_json(const Part& part) {
  Json shapes = Json::array();
  for (const Shape& shape : part) {
    Json points = Json::array();
    for (const auto [x, y] : shape.points) points.push_back({to_decimals(x, 1), to_decimals(y, 1)});
    shapes.push_back({{"points", points},
                      {"width", shape.width},
                      {"colour", fmt::format("#{:06x}", kInkColours[static_cast<int>(shape.ink)])},
                      {"filled", shape.filled}});
  }
  return shapes;
}

/// A value for each frame, or just one if it never changes.
template <class ValueOf>
Json track_json(const Film& film, int decimals, const ValueOf& value_of) {
  Json track = Json::array();
  bool changes = false;
  for (const Frame& frame : film.frames) {
    track.push_back(to_decimals(value_of(frame), decimals));
    changes = changes || track.back() != track.front();
  }
  return changes ? track : Json::array({track.front()});
}

}  // namespace

Page::Page(std::string title, std::string subtitle)
    : document_({{"title", std::move(title)},
                 {"subtitle", std::move(subtitle)},
                 {"version", POISE_VERSION},
                 {"headlines", Json::array()},
                 {"figures", Json::array()},
                 {"sections", Json::array()}}) {}

void Page::add_headline(std::string sentence) {
  document_["headlines"].push_back(std::move(sentence));
}

void Page::add_figure(std::string label, std::string value) {
  document_["figures"].push_back({{"label", std::move(label)}, {"value", std::move(value)}});
}

void Page::start_section(std::string heading) {
  document_["sections"].push_back({{"heading", std::move(heading)}, {"items", Json::array()}});
}

void Page::add_item(Json item) { document_["sections"].back()["items"].push_back(std::move(item)); }

void Page::add_note(std::string note) { add_item({{"kind", "note"}, {"text", std::move(note)}}); }

void Page::add(Chart chart) {
  std::erase_if(chart.series, [](const Series& series) { return series.line.x.empty(); });
  if (chart.series.empty()) return;
  Json item = {{"kind", "chart"},          {"id", chart.id},          {"title", chart.title},
               {"caption", chart.caption}, {"x", axis_json(chart.x)}, {"y", axis_json(chart.y)},
               {"wide", chart.wide},       {"marks", Json::array()}};
  for (const auto& [label, x] : chart.marks) item["marks"].push_back({{"label", label}, {"x", x}});
  for (const Series& series : chart.series) {
    item["series"].push_back({{"name", series.name},
                              {"style", kStyleNames[static_cast<int>(series.style)]},
                              {"colour", series.colour},
                              {"x", numbers_json(series.line.x)},
                              {"y", numbers_json(series.line.y)},
                              {"low", numbers_json(series.low)},
                              {"high", numbers_json(series.high)}});
  }
  add_item(std::move(item));
}

void Page::add(Table table) {
  if (table.rows.empty()) return;
  Json item = {{"kind", "table"},          {"id", table.id},
               {"title", table.title},     {"caption", table.caption},
               {"columns", table.columns}, {"cards", table.cards},
               {"csv", table.csv()},       {"markdown", table.markdown()}};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    item["numeric"].push_back(table.is_numeric(i));
  }
  for (const auto& row : table.rows) {
    Json& cells = item["rows"].emplace_back();
    for (const Json& cell : row) cells.push_back(table.text(cell));
  }
  add_item(std::move(item));
  tables_.push_back(std::move(table));
}

void Page::add(const Film& film, std::string caption) {
  Json item = {{"kind", "replay"},
               {"id", "replay"},
               {"title", "The policy at work"},
               {"caption", std::move(caption)},
               {"width", kSceneWidth},
               {"height", kSceneHeight},
               {"frame_s", film.frame_s},
               {"frames", film.frames.size()},
               {"ending", film.ending}};
  for (std::size_t i = 0; i < film.scene.parts.size(); ++i) {
    item["parts"].push_back(
        {{"shapes", part_json(film.scene.parts[i])},
         {"x", track_json(film, 1, [&](const Frame& frame) { return frame.poses[i].at.x; })},
         {"y", track_json(film, 1, [&](const Frame& frame) { return frame.poses[i].at.y; })},
         {"angle", track_json(film, 3, [&](const Frame& frame) { return frame.poses[i].angle; })},
         {"scale", track_json(film, 2, [&](const Frame& frame) { return frame.poses[i].scale; })}});
  }
  for (std::size_t i = 0; i < film.scene.gauges.size(); ++i) {
    const Gauge& gauge = film.scene.gauges[i];
    const auto reading = [&](const Frame& frame) { return frame.readings[i]; };
    item["gauges"].push_back({{"name", gauge.name},
                              {"unit", gauge.unit},
                              {"decimals", gauge.decimals},
                              {"values", track_json(film, gauge.decimals, reading)}});
  }
  add_item(std::move(item));
}

std::string Page::html() const {
  Json document = document_;
  document["warnings"] = warnings_;
  std::string html(page_before_data());
  // With no "<" in it, nothing can end the script element that holds it.
  for (const char letter : document.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (letter == '<') {
      html += "\\u003c";
    } else {
      html += letter;
    }
  }
  return html.append(page_after_data());
}

std::vector<std::string> Page::write_tables(const std::filesystem::path& folder,
                                            FileSet& files) const {
  make_folder(folder);
  std::vector<std::string> paths;
  for (const Table& table : tables_) {
    const std::string stem = folder / ("table-" + table.id);
    files.add(paths.emplace_back(stem + ".csv")).write(table.csv());
    files.add(paths.emplace_back(stem + ".md")).write(table.markdown());
  }
  return paths;
}

}  // namespace poise::report
