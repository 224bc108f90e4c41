#include "report/motion/player.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "poise/core/streams.hpp"

namespace poise::report {
namespace {

/// A period is a float, so a clock that should stand on a step is slightly off it.
constexpr double kStepTolerance = 1e-3;
constexpr double kTurn = 2 * std::numbers::pi;

/// The cubic that leaves and arrives at the right speeds, at `share` of the way.
double along_curve(double from, double from_slope, double to, double to_slope, double share) {
  const double rest = 1 - share;
  return std::lerp(from, to, share * share * (3 - 2 * share)) +
         share * rest * (rest * from_slope - share * to_slope);
}

}  // namespace

Controller controller_of(Policy& policy) {
  return [&policy](const float* inputs) {
    int action = 0;
    policy.act(inputs, 1, &action);
    return action;
  };
}

Player::Player(Config config, Controller controller)
    : config_(std::move(config)),
      controller_(std::move(controller)),
      game_(std::visit(
          []<class Env>(const Env& env) {
            return decltype(game_)(Game<Env>{env, {}});
          },
          make_environment(config_))),
      facts_(facts_of(make_environment(config_))) {
  next_episode();
}

void Player::next_episode() {
  std::visit(
      [&](auto& game) {
        game.episode.start(game.env, random_for(config_.seed, Stream::kEvaluation, started_++));
        stage_ = stage_for(config_, game.env, game.episode.state());
      },
      game_);
  stage_.scene.title = name_of(config_.env);
  clock_ = total_reward_ = push_ = shown_push_ = shown_shove_ = 0;
  steps_ = 0;
  ending_ = {};
  before_ = after_ = coordinates();
}

Coordinates Player::coordinates() {
  Coordinates now{};
  std::visit(
      [&](auto& game) {
        for (std::size_t i = 0; i < stage_.order.size(); ++i) {
          now[i] = game.episode.state().motion[stage_.order[i]];
        }
      },
      game_);
  return now;
}

void Player::step() {
  before_ = coordinates();
  std::visit(
      [&](auto& game) {
        const int action = controller_(game.episode.observation());
        const Transition transition = game.episode.step(game.env, config_.episode, action);
        push_ = 2.0 * action / (game.env.actions() - 1) - 1;
        steps_ = game.episode.steps();
        total_reward_ = game.episode.total_reward();
        if (!transition.ends_episode()) return;
        const bool success = game.episode.succeeded(transition);
        score_ += Score::of_episode(total_reward_, steps_, success);
        if (facts_.goal == Goal::kFinish) {
          ending_ = success ? "reached the goal" : "ran out of time";
        } else {
          const bool at_stop = std::abs(coordinates()[2]) >= stage_.track_end;
          ending_ = success   ? "balanced to the end"
                    : at_stop ? "hit an end stop"
                              : "let the pole fall";
        }
      },
      game_);
  after_ = coordinates();
}

void Player::advance(double seconds) {
  clock_ += seconds / facts_.period_s;
  while (ending_.empty() && steps_ < clock_ - kStepTolerance) step();
  if (clock_ > steps_ - kStepTolerance && seconds > 0) clock_ = steps_;
  constexpr double kSmoothingSteps = 4;
  const double smoothing_s = std::min(0.1, kSmoothingSteps * facts_.period_s);
  shown_push_ = std::lerp(push_, shown_push_, std::exp(-seconds / smoothing_s));
  constexpr double kShoveFadeS = 0.3;
  shown_shove_ *= std::exp(-seconds / kShoveFadeS);
}

void Player::shove(int direction) {
  if (!ending_.empty()) return;
  shown_shove_ = direction;
  std::visit(
      [&](auto& game) {
        game.episode.state().motion[stage_.order[1]] +=
            static_cast<float>(direction * stage_.shove);
      },
      game_);
  after_ = coordinates();
}

Frame Player::frame() const {
  const double share = clock_ - steps_ + 1;
  Coordinates now{};
  for (const int at : {0, 2}) {
    const double from_slope = before_[at + 1] * stage_.step_time;
    const double to_slope = after_[at + 1] * stage_.step_time;
    double from = before_[at];
    if (stage_.wraps) {
      // A fast link makes over half a turn in a step, so only its speed says which way it went.
      from += kTurn * std::round((after_[at] - (from_slope + to_slope) / 2 - from) / kTurn);
    }
    now[at] = along_curve(from, from_slope, after_[at], to_slope, share);
    if (stage_.wraps) now[at] = std::remainder(now[at], kTurn);
    now[at + 1] = std::lerp(before_[at + 1], after_[at + 1], share);
  }
  const auto unless_a_speck = [](double arrow) { return std::abs(arrow) < 0.3 ? 0 : arrow; };
  Frame frame{clock_ * facts_.period_s,
              stage_.poses(now, unless_a_speck(shown_push_), unless_a_speck(shown_shove_)),
              {}};
  for (std::size_t i = 0; i < stage_.order.size(); ++i) {
    frame.readings.push_back(now[i] * stage_.gauge_scales[i]);
  }
  return frame;
}

Film record(Player& player, const FilmSettings& settings) {
  Film film{player.scene(), settings.frame_s, {player.frame()}, {}};
  const auto frames = std::lround(settings.max_s / settings.frame_s);
  int shoves = 0;
  while (std::ssize(film.frames) <= frames && player.ending().empty()) {
    if (settings.shove_every_s > 0 &&
        film.frames.back().time_s >= (shoves + 1) * settings.shove_every_s) {
      player.shove(shoves++ % 2 == 0 ? 1 : -1);
    }
    player.advance(settings.frame_s);
    film.frames.push_back(player.frame());
  }
  film.ending = player.ending();
  return film;
}

}  // namespace poise::report
