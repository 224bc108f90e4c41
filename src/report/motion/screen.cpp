#include "report/motion/screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

namespace poise::report {
namespace {

/// By Ink. They come from the user's own theme, so they suit a light or a dark one.
constexpr std::array<std::string_view, 7> kTerminalInks = {"0",    "0;2",  "0",   "0",
                                                           "0;36", "0;33", "0;32"};

double distance_to_segment(Point point, Point from, Point to) {
  const Point along = {to.x - from.x, to.y - from.y};
  const Point offset = {point.x - from.x, point.y - from.y};
  const double squared = along.x * along.x + along.y * along.y;
  const double share =
      squared > 0 ? std::clamp((offset.x * along.x + offset.y * along.y) / squared, 0.0, 1.0) : 0;
  return std::hypot(offset.x - share * along.x, offset.y - share * along.y);
}

bool encloses(const std::vector<Point>& outline, Point point) {
  bool inside = false;
  Point from = outline.back();
  for (const Point to : outline) {
    if ((from.y > point.y) != (to.y > point.y) &&
        point.x < std::lerp(from.x, to.x, (point.y - from.y) / (to.y - from.y))) {
      inside = !inside;
    }
    from = to;
  }
  return inside;
}

/// Cells of two by four dots, each cell in the last ink that touched it.
struct Dots {
  Dots(int columns, int rows)
      : width(2 * columns), height(4 * rows), masks(columns * rows), inks(masks.size()) {}

  void paint(const std::vector<Point>& points, double radius, const Shape& shape) {
    Point from = shape.filled ? points.back() : points.front();
    for (const Point to : points) {
      paint_where({from, to}, radius, shape.ink,
                  [&](Point dot) { return distance_to_segment(dot, from, to) <= radius; });
      from = to;
    }
    if (shape.filled) {
      paint_where(points, 0, shape.ink, [&](Point dot) { return encloses(points, dot); });
    }
  }

  template <class Covers>
  void paint_where(const std::vector<Point>& hull, double margin, Ink ink, const Covers& covers) {
    // Braille numbers its dots down each column, but for the bottom two.
    constexpr std::array<std::array<std::uint8_t, 2>, 4> kBits = {
        {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}};
    const auto span = [&](double Point::*axis, int size) {
      const auto [low, high] = std::ranges::minmax(hull, {}, axis);
      const auto within = [&](double value) {
        return static_cast<int>(std::fmin(std::fmax(value, 0), size));
      };
      return std::pair(within(low.*axis - margin), within(high.*axis + margin + 1));
    };
    const auto [left, right] = span(&Point::x, width);
    const auto [top, bottom] = span(&Point::y, height);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        if (!covers(Point{x + 0.5, y + 0.5})) continue;
        const int cell = y / 4 * (width / 2) + x / 2;
        masks[cell] |= kBits[y % 4][x % 2];
        inks[cell] = ink;
      }
    }
  }

  int width;
  int height;
  std::vector<std::uint8_t> masks;
  std::vector<Ink> inks;
};

std::string glyph_for(std::uint8_t mask, bool ascii) {
  if (!ascii) {
    return {'\xe2', static_cast<char>(0xa0 | mask >> 6), static_cast<char>(0x80 | (mask & 0x3f))};
  }
  const bool upper = (mask & 0x1b) != 0;
  const bool lower = (mask & 0xe4) != 0;
  return upper && lower ? "#" : upper ? "\"" : ".";
}

}  // namespace

Screen::Screen(int columns, int rows, Style style)
    : columns_(columns), rows_(rows), style_(style), cells_(columns * rows) {}

void Screen::write(int column, int row, std::string_view text, Ink ink) {
  if (row < 0 || row >= rows_) return;
  for (; !text.empty() && column < columns_; ++column) {
    std::size_t bytes = 1;
    while (bytes < text.size() && (text[bytes] & 0xc0) == 0x80) ++bytes;
    if (column >= 0) cells_[row * columns_ + column] = {std::string(text.substr(0, bytes)), ink};
    text.remove_prefix(bytes);
  }
}

void Screen::draw(const Scene& scene, const Frame& frame, int first_row, int rows) {
  if (rows <= 0) return;
  Dots dots(columns_, rows);
  const double zoom = std::min(dots.width / kSceneWidth, dots.height / kSceneHeight);
  for (std::size_t part = 0; part < scene.parts.size(); ++part) {
    const Pose& pose = frame.poses[part];
    const double cos = pose.scale * std::cos(pose.angle);
    const double sin = pose.scale * std::sin(pose.angle);
    for (const Shape& shape : scene.parts[part]) {
      // A cell has one ink and no shades, so guides would only blur what is in front of them.
      if (shape.ink == Ink::kGuide || pose.scale == 0) continue;
      std::vector<Point> points;
      points.reserve(shape.points.size());
      for (const auto [x, y] : shape.points) {
        points.push_back(
            {dots.width / 2.0 + zoom * (pose.at.x + cos * x - sin * y - kSceneWidth / 2),
             dots.height / 2.0 + zoom * (pose.at.y + sin * x + cos * y - kSceneHeight / 2)});
      }
      dots.paint(points, std::max(0.55, zoom * std::abs(pose.scale) * shape.width / 2), shape);
    }
  }
  for (std::size_t cell = 0; cell < dots.masks.size(); ++cell) {
    if (dots.masks[cell] == 0) continue;
    cells_[first_row * columns_ + cell] = {glyph_for(dots.masks[cell], style_.ascii),
                                           dots.inks[cell]};
  }
}

std::string Screen::changes_from(const Screen& shown) const {
  const bool afresh = shown.columns_ != columns_ || shown.rows_ != rows_;
  const Cell blank;
  std::string bytes = afresh ? "\x1b[2J" : "";
  std::optional<Ink> ink;
  int cursor = -1;
  for (int at = 0; at < columns_ * rows_; ++at) {
    const Cell& cell = cells_[at];
    if (cell == (afresh ? blank : shown.cells_[at])) continue;
    if (at != cursor || at % columns_ == 0) {
      bytes += fmt::format("\x1b[{};{}H", at / columns_ + 1, at % columns_ + 1);
    }
    if (style_.colour && cell.ink != ink && cell.glyph != " ") {
      bytes += fmt::format("\x1b[{}m", kTerminalInks[static_cast<int>(cell.ink)]);
      ink = cell.ink;
    }
    bytes += cell.glyph;
    cursor = at + 1;
  }
  return bytes;
}

}  // namespace poise::report
