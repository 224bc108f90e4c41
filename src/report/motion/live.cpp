#include "report/motion/live.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <utility>

#include "report/motion/screen.hpp"
#include "report/motion/terminal.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

namespace poise::report {
namespace {

constexpr double kRedrawS = 1.0 / 30;
/// A longer gap was a suspension or a stalled link, during which the world waits.
constexpr double kLongestGapS = 0.5;
constexpr double kLingerS = 1;
constexpr std::array kSpeeds = {kSlowestSpeed, 0.02, 0.05, 0.1,  0.25, 0.5,
                                1.0,           2.0,  5.0,  10.0, 25.0, kFastestSpeed};

/// A terminal does not say when a key is released, so a push lasts until the next key.
class Hand {
 public:
  int action(int actions) {
    if (direction != 0) return direction < 0 ? 0 : actions - 1;
    // Where no action is neutral, the two nearest take turns.
    turn_ = 1 - turn_;
    return (actions - 1 + turn_) / 2;
  }

  int direction = 0;

 private:
  int turn_ = 0;
};

class LiveView {
 public:
  /// The user steers if there is no controller.
  LiveView(const Config& config, const Controller& controller, const LiveSettings& settings)
      : settings_(settings),
        by_hand_(!controller),
        player_(config, controller ? controller : [this](const float* /*inputs*/) {
          return hand_.action(static_cast<int>(player_.facts().action_values.size()));
        }),
        waiting_(by_hand_) {}

  Score run() {
    Terminal terminal;
    Screen shown;
    Stopwatch since_advanced;
    while (!quit_) {
      if (terminal.was_cleared()) shown = {};
      Screen screen = picture(terminal.size());
      terminal.write(screen.changes_from(shown));
      shown = std::move(screen);
      for (const int key : terminal.keys(kRedrawS - since_advanced.seconds())) press(key);
      advance(std::min(std::exchange(since_advanced, {}).seconds(), kLongestGapS));
    }
    return player_.score();
  }

 private:
  void advance(double seconds) {
    if (paused_ || waiting_) return;
    if (player_.ending().empty()) {
      player_.advance(seconds * settings_.speed);
      if (!player_.ending().empty()) {
        best_ = std::max(best_.value_or(player_.total_reward()), player_.total_reward());
      }
    } else if (player_.score().episodes == settings_.episodes) {
      quit_ = true;
    } else if (!by_hand_ && (lingered_s_ += seconds * std::max(settings_.speed, 1.0)) > kLingerS) {
      restart();
    }
  }

  void restart() {
    player_.next_episode();
    lingered_s_ = 0;
    hand_ = {};
    waiting_ = by_hand_;
  }

  void steer(int direction) {
    if (by_hand_) {
      hand_.direction = direction;
      waiting_ = false;
    } else {
      player_.shove(direction);
    }
  }

  void press(int key) {
    switch (key) {
      case kLeftKey:
      case 'a':
        return steer(-1);
      case kRightKey:
      case 'd':
        return steer(1);
      case kDownKey:
      case 's':
        return steer(0);
      case 'r':
      case '\n':
        return restart();
      case ' ':
      case 'p':
        paused_ = !paused_;
        return;
      case '.':
        paused_ = true;
        return player_.advance(player_.facts().period_s);
      case '+':
      case '=':
        settings_.speed = *std::upper_bound(kSpeeds.begin(), kSpeeds.end() - 1, settings_.speed);
        return;
      case '-':
        settings_.speed = std::lower_bound(kSpeeds.begin() + 1, kSpeeds.end(), settings_.speed)[-1];
        return;
      case 'q':
      case 'Q':
      case '\x04':
      case kHungUp:
        quit_ = true;
        return;
      default:
        return;
    }
  }

  [[nodiscard]] std::string status() const {
    if (!player_.ending().empty()) {
      return fmt::format("{}{}", player_.ending(), by_hand_ ? "; press r for another go" : "");
    }
    if (paused_) return "paused";
    if (waiting_) return "press an arrow key to start";
    constexpr std::array kPushes = {"pushing left", "coasting", "pushing right"};
    return by_hand_ ? kPushes[hand_.direction + 1] : "";
  }

  [[nodiscard]] std::string reading(const Gauge& gauge, double value) const {
    std::string unit = gauge.unit;
    if (settings_.ascii && unit.starts_with("°")) unit.replace(0, std::size("°") - 1, "deg");
    return fmt::format("{:+.{}f} {}", value, gauge.decimals, unit);
  }

  [[nodiscard]] Screen picture(Terminal::Size size) const {
    const int columns = std::min(size.columns, 400);
    const int rows = std::min(size.rows, 120);
    const char* const no_colour = std::getenv("NO_COLOR");
    Screen screen(columns, rows, {settings_.ascii, no_colour == nullptr || *no_colour == '\0'});
    const Scene& scene = player_.scene();
    const Frame frame = player_.frame();
    screen.draw(scene, frame, 2, rows - 5);
    screen.write(
        1, 0,
        fmt::format("{}  episode {}  {:.2f} s  speed {:g}x  return {:.0f}{}", scene.title,
                    player_.episode(), frame.time_s, settings_.speed, player_.total_reward(),
                    best_ ? fmt::format("  best {:.0f}", *best_) : ""));
    screen.write(1, 1, status(), Ink::kPole);
    for (int i = 0; i < std::ssize(scene.gauges); ++i) {
      const int column = 1 + i * std::min((columns - 1) / 4, 24);
      screen.write(column - 1, rows - 3, ' ' + scene.gauges[i].name, Ink::kGuide);
      screen.write(column, rows - 2, reading(scene.gauges[i], frame.readings[i]));
    }
    screen.write(1, rows - 1,
                 by_hand_ ? "q quit  left/right push  down coast  space pause  -/+ speed  r restart"
                          : "q quit  left/right shove  space pause  . step  -/+ speed  r restart",
                 Ink::kGuide);
    return screen;
  }

  LiveSettings settings_;
  bool by_hand_;
  Hand hand_;
  Player player_;
  bool waiting_;
  bool paused_ = false;
  bool quit_ = false;
  double lingered_s_ = 0;
  std::optional<double> best_;
};

}  // namespace

Score watch_live(const Config& config, const Controller& controller, const LiveSettings& settings) {
  if (!Terminal::available()) {
    throw InputError("watch needs a terminal (over SSH, use ssh -t), or else --gif FILE");
  }
  LiveSettings chosen = settings;
  if (chosen.speed == 0) chosen.speed = 1;
  return LiveView(config, controller, chosen).run();
}

Score play_live(const Config& config, const LiveSettings& settings) {
  if (!Terminal::available()) throw InputError("play needs a terminal (over SSH, use ssh -t)");
  LiveSettings chosen = settings;
  // The rig's pole falls in less than a person's reaction time.
  if (chosen.speed == 0) {
    chosen.speed = config.is_rig() ? 0.05 : config.env == EnvId::kCartPole ? 0.25 : 1;
  }
  return LiveView(config, {}, chosen).run();
}

}  // namespace poise::report
