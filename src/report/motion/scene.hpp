#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

/// What an environment looks like, described once for the terminal, the GIF and the page.
namespace poise::report {

/// The picture's size in its own units, with y downwards.
inline constexpr double kSceneWidth = 600;
inline constexpr double kSceneHeight = 280;

enum class Ink : std::uint8_t { kPaper, kGuide, kFrame, kText, kBody, kPole, kPush };
inline constexpr std::array<std::uint32_t, 7> kInkColours = {0xffffff, 0xe3e7ec, 0x7b8694, 0x1c2430,
                                                             0x0072b2, 0xd55e00, 0x009e73};

struct Point {
  double x = 0;
  double y = 0;
};

/// A line through its points with round ends and corners, so one point makes a disc.
struct Shape {
  std::vector<Point> points;
  double width = 0;
  Ink ink = Ink::kFrame;
  /// Closed, and painted inside too.
  bool filled = false;
};

/// Shapes that move as one.
using Part = std::vector<Shape>;

/// Scales a part, turns it clockwise and then moves it. A scale of 0 hides it.
struct Pose {
  Point at;
  double angle = 0;
  double scale = 1;
};

/// A number that is shown beside the picture.
struct Gauge {
  std::string name;
  std::string unit;
  int decimals = 0;
};

struct Scene {
  std::string title;
  /// From the back to the front.
  std::vector<Part> parts;
  std::vector<Gauge> gauges;
};

struct Frame {
  double time_s = 0;
  /// One for each part.
  std::vector<Pose> poses;
  /// One for each gauge.
  std::vector<double> readings;
};

/// One episode, or its start.
struct Film {
  Scene scene;
  double frame_s = 0;
  std::vector<Frame> frames;
  /// How the episode ended; empty if the film ends first.
  std::string ending;
};

}  // namespace poise::report
