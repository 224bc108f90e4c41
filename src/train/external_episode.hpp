#pragma once

#include <array>
#include <string>
#include <vector>

#include "train/config.hpp"
#include "train/external.hpp"

namespace poise {

/// The `external` settings; for a built-in task, those that would describe it.
ExternalSettings described_task(const Config& config);

/// Config::external, with all that its episodes must know of the task.
struct ExternalTask {
  /// Throws InputError if the configuration has no instance.
  ExternalTask(const Config& config, Stream episodes_for);

  std::shared_ptr<External> instance;
  Stream purpose;
  ExternalSettings settings;
  int past_actions;
};

/// Turns what an environment reports into a policy's `settings.observations` inputs. `reported`
/// may be `inputs`. Throws InputError for a value that is not finite, or is no state.
void encode_observation(const ExternalSettings& settings, const float* reported, float* inputs);

/// As any Episode, but the state is the instance's own, so only one can be under way.
template <>
class Episode<ExternalTask> {
 public:
  Episode() = default;
  Episode(const Episode&) = delete;
  Episode& operator=(const Episode&) = delete;
  ~Episode() { leave(); }

  void start(const ExternalTask& task, Random random);
  /// The transition's reward is in units of external.reward_unit.
  Transition step(const ExternalTask& task, const EpisodeSettings& settings, int action);
  /// Gives up the episode, if one is under way.
  void leave() noexcept;

  [[nodiscard]] bool under_way() const { return playing_ != nullptr; }
  [[nodiscard]] bool succeeded(const ExternalTask& task, const Transition& last) const;
  [[nodiscard]] const float* observation() const { return seen_[steps_ & 1].data(); }
  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] double total_reward() const { return total_reward_; }

  template <class Visit>
  void visit_state(Visit& visit, const EpisodeSettings& /*settings*/) {
    visit({"external", "reward_unit"}, scalar_of(reward_unit_));
  }

 private:
  External* playing_ = nullptr;
  int steps_ = 0;
  double total_reward_ = 0;
  float reward_unit_ = 0;
  std::array<std::vector<float>, 2> seen_;
};

}  // namespace poise
