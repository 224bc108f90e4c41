#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "poise/env/episode.hpp"
#include "poise/env/rig_settings.hpp"
#include "poise/learn/dqn.hpp"
#include "poise/learn/tabular.hpp"

namespace poise {

enum class EnvId { kRig, kRigStudy, kCartPole, kMountainCar, kAcrobot, kExternal };
inline constexpr std::array<std::string_view, 6> kEnvIdNames = {
    "rig", "rig-study", "CartPole-v1", "MountainCar-v0", "Acrobot-v1", "external"};
/// Those that are built in.
inline constexpr auto kEnvNames = std::span(kEnvIdNames).first<5>();

enum class Algo { kQ, kSarsa, kDqn };
inline constexpr std::array<std::string_view, 3> kAlgoNames = {"q", "sarsa", "dqn"};

enum class BackendId { kAuto, kScalar, kSimd, kCuda };
inline constexpr std::array<std::string_view, 4> kBackendNames = {"auto", "scalar", "simd", "cuda"};

constexpr std::string_view name_of(EnvId env) { return kEnvIdNames[static_cast<int>(env)]; }
constexpr std::string_view name_of(Algo algo) { return kAlgoNames[static_cast<int>(algo)]; }
constexpr std::string_view name_of(BackendId backend) {
  return kBackendNames[static_cast<int>(backend)];
}

struct TrainSettings {
  std::int64_t max_steps = 1'000'000;
  std::int64_t max_episodes = 0;
  int episode_steps = 0;
  float start_spread = 0;
  bool stop_when_solved = true;
  std::int64_t validate_every = 1000;
  int validation_episodes = 100;
  float validation_ratio = std::numeric_limits<float>::infinity();
  float target_success = 1;
  float target_return = -std::numeric_limits<float>::infinity();
  float target_margin = 0;
  float checkpoint_s = 30;
};

/// Which episodes of an external environment count as successes.
enum class Success { kUnknown, kSurvive, kFinish, kReturn };

/// What is known of an environment that is not built in.
struct ExternalSettings {
  std::string name = "external";
  /// How many values the policy sees, apart from past actions.
  int observations = 1;
  std::string observation_names;
  /// Above 0, the environment reports one of this many whole numbers. With one observation the
  /// policy sees that number, and else a 1 among zeros.
  int states = 0;
  int first_state = 0;
  int actions = 2;
  int first_action = 0;
  Range reward = {-1, 1};
  float reward_unit = 1;
  float period_s = 0;
  Success success = Success::kUnknown;
  float success_return = 0;
};

class External;

/// Everything that decides a run's result. settings.cpp names, limits and explains each member.
struct Config {
  EnvId env = EnvId::kRig;
  Algo algo = Algo::kDqn;
  std::int64_t seed = 0;
  BackendId backend = BackendId::kAuto;
  TrainSettings train;
  EpisodeSettings episode;
  RigSettings rig;
  float rig_tolerance = 0;
  ExternalSettings described;
  /// If set, this is played, not a simulation. It is no setting, so no file holds it.
  std::shared_ptr<External> external;

  std::vector<Range> ranges;
  ValueSettings value;
  ExplorationSettings explore;

  std::vector<int> hidden = {64, 64};
  DqnSettings dqn;
  std::vector<int> buckets = {6};
  TabularSettings tabular;

  [[nodiscard]] bool is_rig() const { return env == EnvId::kRig || env == EnvId::kRigStudy; }
  [[nodiscard]] std::string_view env_name() const {
    return env == EnvId::kExternal ? std::string_view(described.name) : name_of(env);
  }
  [[nodiscard]] bool counts_successes() const {
    return env != EnvId::kExternal || described.success != Success::kUnknown;
  }
  /// Whether a validation can pass.
  [[nodiscard]] bool has_target() const {
    return train.target_return < std::numeric_limits<float>::infinity();
  }

  /// `dqn` and `tabular`, completed with the members that the learners share or that are lists.
  [[nodiscard]] DqnSettings dqn_settings() const;
  [[nodiscard]] TabularSettings tabular_settings() const;
};

}  // namespace poise
