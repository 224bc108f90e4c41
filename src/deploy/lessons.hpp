#pragma once

#include <cstdint>
#include <vector>

#include "train/evaluate.hpp"

namespace poise::deploy {

/// Inputs that a policy meets in its task, each with the action that a teacher takes there.
class Lessons {
 public:
  /// It starts with the inputs that the teacher itself meets.
  Lessons(const Config& config, Actor teacher);

  /// Adds the inputs that `driver` meets. A student must learn to get out of its own mistakes,
  /// which its teacher never makes (DAgger: Ross, Gordon and Bagnell 2011).
  void add_drives(const Actor& driver);

  [[nodiscard]] int size() const { return static_cast<int>(actions_.size()); }
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] const float* inputs(int lesson) const { return &inputs_[lesson * width_]; }
  [[nodiscard]] int action(int lesson) const { return actions_[lesson]; }

  /// The inputs of `count` lessons, evenly spaced among all, one after another.
  [[nodiscard]] std::vector<float> sample(int count) const;

 private:
  Config config_;
  Actor teacher_;
  int width_;
  int choices_;
  Random random_;
  std::vector<float> inputs_;
  std::vector<int> actions_;
};

}  // namespace poise::deploy
