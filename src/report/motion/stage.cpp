#include "report/motion/stage.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

namespace poise::report {
namespace {

constexpr double kDegrees = 180 / std::numbers::pi;
constexpr double kMiddle = kSceneWidth / 2;

Shape disc(Point centre, double width, Ink ink) { return {{centre}, width, ink}; }

Shape rounded_box(double half_width, double top, double bottom, Ink ink) {
  return {{{-half_width, top}, {half_width, top}, {half_width, bottom}, {-half_width, bottom}},
          8,
          ink,
          true};
}

/// It points right; a negative scale turns it round.
Part arrow(Ink ink) {
  return {{{{-22, 0}, {12, 0}}, 4, ink}, {{{10, -6}, {24, 0}, {10, 6}}, 1, ink, true}};
}

/// For an arrow that points at `target` from `gap` away.
Pose pointing_at(Point target, double gap, double shove) {
  return {{target.x - std::copysign(gap, shove) - 24 * shove, target.y}, 0, shove};
}

Point leaning(double length, double angle) {
  return {length * std::sin(angle), -length * std::cos(angle)};
}

struct CartAndPole {
  double track_end_m;
  double pole_m;
  double angle_limit;
  /// As a share of the pole.
  std::optional<double> weight_at;
};

Stage cart_stage(const CartAndPole& size) {
  constexpr double kHalfCart = 24;
  const double scale = std::min(250 / size.track_end_m, 205 / size.pole_m);
  const double pole = size.pole_m * scale;
  const double pivot_y = (kSceneHeight + pole) / 2 - 22;
  const double rail_y = pivot_y + 14;
  const double stop = size.track_end_m * scale + kHalfCart + 7;

  Part track = {{{{kMiddle - stop, rail_y}, {kMiddle + stop, rail_y}}, 3},
                {{{kMiddle, rail_y}, {kMiddle, rail_y + 7}}, 2}};
  Part limits;
  for (const double side : {-1, 1}) {
    const double x = kMiddle + side * stop;
    track.push_back({{{x, rail_y - 14}, {x, rail_y + 14}}, 6});
    limits.push_back({{{}, leaning(pole, side * size.angle_limit)}, 1.5, Ink::kGuide});
  }
  Part rod = {{{{}, {0, -pole}}, 6, Ink::kPole}};
  if (size.weight_at) rod.push_back(disc({0, -pole * *size.weight_at}, 20, Ink::kPole));
  rod.push_back(disc({}, 11, Ink::kText));

  Stage stage;
  stage.scene.parts = {
      limits,           track, {rounded_box(kHalfCart, 5, 22, Ink::kBody)}, rod, arrow(Ink::kPush),
      arrow(Ink::kText)};
  stage.scene.gauges = {{"angle", "°", 1},
                        {"angular velocity", "°/s", 0},
                        {"position", "m", 3},
                        {"velocity", "m/s", 2}};
  stage.gauge_scales = {kDegrees, kDegrees, 1, 1};
  stage.track_end = size.track_end_m;
  stage.poses = [=](const Coordinates& now, double push, double shove) -> std::vector<Pose> {
    const Point pivot = {kMiddle + now[2] * scale, pivot_y};
    const Point top = leaning(0.87 * pole, now[0]);
    return {{pivot},
            {},
            {pivot},
            {pivot, now[0]},
            {{pivot.x, pivot_y + 42}, 0, push},
            pointing_at({pivot.x + top.x, pivot.y + top.y}, 14, shove)};
  };
  return stage;
}

Point on_road(double position) {
  const Range road = MountainCar::kRoad;
  return {40 + 520 * (position - road.low) / (road.high - road.low),
          165 - 90 * std::sin(3 * position)};
}

Part hill() {
  constexpr int kPieces = 90;
  const Range road = MountainCar::kRoad;
  Shape surface{{}, 3};
  for (int i = 0; i <= kPieces; ++i) {
    surface.points.push_back(on_road(std::lerp(road.low, road.high, 1.0 * i / kPieces)));
  }
  Shape ground{surface.points, 0, Ink::kGuide, true};
  ground.points.push_back({surface.points.back().x, kSceneHeight - 10});
  ground.points.push_back({surface.points.front().x, kSceneHeight - 10});
  const auto [x, y] = on_road(MountainCar::kFlag);
  return {ground,
          surface,
          {{{x, y}, {x, y - 46}}, 2.5},
          {{{x + 1, y - 46}, {x + 26, y - 38}, {x + 1, y - 30}}, 1, Ink::kPole, true}};
}

}  // namespace

Stage stage_for(const Config& config, const Rig& rig, const Rig::State& state) {
  const RigSettings& settings = config.rig;
  Stage stage = cart_stage({state.track_end, state.body.length, settings.angle_limit_rad,
                            settings.weight_mass_kg.high > 0
                                ? std::optional<double>(settings.weight_position.middle())
                                : std::nullopt});
  stage.order = {0, 1, 2, 3};
  stage.step_time = rig.period_s();
  stage.shove = rig.observation_ranges()[1].high / 6;
  return stage;
}

Stage stage_for(const Config& /*config*/, const CartPole& /*env*/,
                const CartPole::State& /*state*/) {
  Stage stage = cart_stage({CartPole::kTrackEnd, 1, CartPole::kAngleLimit, std::nullopt});
  stage.order = {2, 3, 0, 1};
  stage.step_time = CartPole::period_s();
  stage.shove = 0.5;
  return stage;
}

Stage stage_for(const Config& /*config*/, const MountainCar& /*env*/,
                const MountainCar::State& /*state*/) {
  Stage stage;
  const Part car = {rounded_box(18, -22, -14, Ink::kBody), disc({-12, -7}, 12, Ink::kText),
                    disc({12, -7}, 12, Ink::kText)};
  stage.scene.parts = {hill(), car, arrow(Ink::kPush), arrow(Ink::kText)};
  stage.scene.gauges = {{"position", "", 2}, {"velocity", "/step", 3}};
  stage.order = {0, 1};
  stage.shove = MountainCar::kTopSpeed / 4;
  stage.poses = [](const Coordinates& now, double push, double shove) -> std::vector<Pose> {
    const Point at = on_road(now[0]);
    const Point ahead = on_road(now[0] + 1e-3);
    const double slope = std::atan2(ahead.y - at.y, ahead.x - at.x);
    const Point up = leaning(40, slope);
    return {{},
            {at, slope},
            {{at.x + up.x, at.y + up.y}, slope, push},
            pointing_at({at.x, at.y - 18}, 28, shove)};
  };
  return stage;
}

Stage stage_for(const Config& /*config*/, const Acrobot& /*env*/, const Acrobot::State& /*state*/) {
  constexpr double kLink = 64;
  constexpr Point kShoulder = {kMiddle, kSceneHeight / 2};
  Part goal;
  for (int dash = -11; dash <= 11; ++dash) {
    const double x = kMiddle + 16 * dash;
    goal.push_back({{{x - 4, kShoulder.y - kLink}, {x + 4, kShoulder.y - kLink}}, 2});
  }
  const auto link = [](Ink ink) {
    return Part{{{{}, {0, kLink}}, 11, ink}, disc({}, 13, Ink::kText)};
  };
  Stage stage;
  stage.scene.parts = {goal, link(Ink::kBody), link(Ink::kPole), arrow(Ink::kPush),
                       arrow(Ink::kText)};
  stage.scene.gauges = {{"shoulder", "°", 0},
                        {"shoulder velocity", "°/s", 0},
                        {"elbow", "°", 0},
                        {"elbow velocity", "°/s", 0}};
  stage.order = {0, 2, 1, 3};
  stage.gauge_scales.fill(kDegrees);
  stage.step_time = Acrobot::period_s();
  stage.wraps = true;
  stage.shove = 1;
  // Its angles run anticlockwise from hanging down.
  stage.poses = [=](const Coordinates& now, double push, double shove) -> std::vector<Pose> {
    const Point elbow = {kShoulder.x + kLink * std::sin(now[0]),
                         kShoulder.y + kLink * std::cos(now[0])};
    const double forearm = now[0] + now[2];
    // The torque shows as the push on the forearm that would equal it.
    const Point beside = {
        elbow.x + 0.7 * kLink * std::sin(forearm) + 24 * push * std::cos(forearm),
        elbow.y + 0.7 * kLink * std::cos(forearm) - 24 * push * std::sin(forearm)};
    return {{},
            {kShoulder, -now[0]},
            {elbow, -forearm},
            {beside, -forearm, 0.7 * push},
            pointing_at(elbow, 10, shove)};
  };
  return stage;
}

}  // namespace poise::report
