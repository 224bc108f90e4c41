#include "deploy/lessons.hpp"

#include <algorithm>

#include "train/environment.hpp"

namespace poise::deploy {

Lessons::Lessons(const Config& config, Actor teacher)
    : config_(config),
      teacher_(std::move(teacher)),
      width_((*OwnedTask(config)).inputs()),
      choices_((*OwnedTask(config)).actions),
      random_(random_for(config.seed, Stream::kExploration)) {
  add_drives(teacher_);
}

void Lessons::add_drives(const Actor& driver) {
  constexpr float kSlips = 0.05F;
  const Actor recorder = [&](const float* inputs, int count, int* actions) {
    inputs_.insert(inputs_.end(), inputs, inputs + count * width_);
    actions_.resize(actions_.size() + count);
    teacher_(inputs, count, &actions_[actions_.size() - count]);
    driver(inputs, count, actions);
    for (int i = 0; i < count; ++i) {
      if (random_.uniform() < kSlips) actions[i] = static_cast<int>(random_.below(choices_));
    }
  };
  const auto drive = [&](Config world, int episodes, int steps) {
    world.episode.time_limit = std::min(world.episode.time_limit, steps);
    play(world, recorder, {random_.bits(), Stream::kTraining, 0, episodes});
  };
  // Short episodes show how to catch a pole, and long ones where the cart then drifts to.
  const bool lasts = facts_of(config_).goal == Goal::kLastToTheLimit;
  drive(with_training_starts(config_), 48, lasts ? 120 : 500);
  drive(config_, lasts ? 12 : 48, 500);
}

std::vector<float> Lessons::sample(int count) const {
  std::vector<float> rows;
  for (std::int64_t i = 0; i < count; ++i) {
    const float* row = inputs(static_cast<int>(i * size() / count));
    rows.insert(rows.end(), row, row + width_);
  }
  return rows;
}

}  // namespace poise::deploy
