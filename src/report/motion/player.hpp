#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <variant>

#include "report/motion/stage.hpp"
#include "train/policy.hpp"
#include "train/score.hpp"

namespace poise::report {

/// Chooses an action for a row of a policy's inputs.
using Controller = std::function<int(const float* inputs)>;

/// `policy` must outlive the result.
Controller controller_of(Policy& policy);

/// Plays episodes by a clock, and shows any moment between two steps. Unless they are shoved, the
/// episodes are those that evaluation plays with the same seed.
class Player {
 public:
  Player(Config config, Controller controller);

  void next_episode();
  /// Stops at the episode's end.
  void advance(double seconds);
  /// `direction` is -1 for left or 1 for right.
  void shove(int direction);

  [[nodiscard]] const Scene& scene() const { return stage_.scene; }
  [[nodiscard]] Frame frame() const;
  /// Empty until the clock has reached the episode's end.
  [[nodiscard]] std::string_view ending() const { return clock_ >= steps_ ? ending_ : ""; }
  [[nodiscard]] std::int64_t episode() const { return started_; }
  [[nodiscard]] double total_reward() const { return total_reward_; }
  /// Of the episodes that have ended.
  [[nodiscard]] const Score& score() const { return score_; }
  [[nodiscard]] const EnvironmentFacts& facts() const { return facts_; }

 private:
  template <class Env>
  struct Game {
    Env env;
    Episode<Env> episode;
  };

  void step();
  Coordinates coordinates();

  Config config_;
  Controller controller_;
  std::variant<Game<Rig>, Game<CartPole>, Game<MountainCar>, Game<Acrobot>> game_;
  EnvironmentFacts facts_;
  Stage stage_;
  std::int64_t started_ = 0;
  Score score_;

  /// In steps. It lies within the last one taken, between `before_` and `after_`.
  double clock_ = 0;
  int steps_ = 0;
  Coordinates before_{};
  Coordinates after_{};
  double total_reward_ = 0;
  std::string_view ending_;
  double push_ = 0;
  /// Smoothed, since a force that reverses every step would only flicker.
  double shown_push_ = 0;
  double shown_shove_ = 0;
};

struct FilmSettings {
  double frame_s = 0.02;
  double max_s = 20;
  /// Left and right by turns; 0 for none.
  double shove_every_s = 0;
};

/// Films the player's episode from where it stands.
Film record(Player& player, const FilmSettings& settings);

}  // namespace poise::report
