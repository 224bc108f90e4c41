#include "train/settings.hpp"

#include <fmt/format.h>

#include <cmath>

namespace poise {
namespace {

constexpr std::array<std::string_view, 3> kActivationNames = {"relu", "elu", "tanh"};
constexpr std::array<std::string_view, 2> kLossNames = {"mse", "huber"};
constexpr std::array<std::string_view, 3> kOptimizerNames = {"sgd", "rmsprop", "adam"};
constexpr std::array<std::string_view, 2> kTargetUnitNames = {"updates", "episodes"};
constexpr std::array<std::string_view, 4> kSuccessNames = {"unknown", "survive", "finish",
                                                           "return"};

constexpr Limits kShare = {0, 1};
constexpr Limits kBelowOne = {0, 0.999999};
constexpr Limits kCount = {0, 1e15};

std::vector<Setting> run_settings(Config& config) {
  TrainSettings& train = config.train;
  return {
      setting("env", config.env, kEnvIdNames, "the task"),
      setting("algo", config.algo, kAlgoNames, "the learner: q, sarsa or dqn"),
      setting("seed", config.seed, kCount, "decides every random number"),
      setting("backend", config.backend, kBackendNames, "the kernels: auto, scalar, simd or cuda"),
      setting("train.max_steps", train.max_steps, {1, kCount.high}, "stop after this many steps"),
      setting("train.max_episodes", train.max_episodes, kCount,
              "stop after this many episodes; 0 for no limit"),
      setting("train.episode_steps", train.episode_steps, {0, 1e9},
              "cut training episodes at this length; 0 for episode.time_limit"),
      setting("train.start_spread", train.start_spread, kShare,
              "rigs: widen training starts by this share of each observed range"),
      setting("train.stop_when_solved", train.stop_when_solved,
              "stop once a validation meets both targets"),
      setting("train.validate_every", train.validate_every, kCount,
              "steps between validations; 0 for none"),
      setting("train.validation_episodes", train.validation_episodes, {1, 1e7},
              "episodes over which a policy must meet the targets"),
      setting("train.validation_ratio", train.validation_ratio, {1e-6, HUGE_VAL},
              "skip validations while they have had more steps than this for each of training"),
      setting("train.target_success", train.target_success, kShare,
              "share of those episodes that must succeed"),
      setting("train.target_return", train.target_return, {-HUGE_VAL, HUGE_VAL},
              "mean return that they must reach"),
      setting("train.target_margin", train.target_margin, {0, 100},
              "standard errors by which they must exceed it"),
      setting("train.checkpoint_s", train.checkpoint_s, {0.001, 1e9},
              "seconds between checkpoints"),
      setting("episode.time_limit", config.episode.time_limit, {1, 1e9},
              "steps after which an episode is cut"),
      setting("episode.past_actions", config.episode.past_actions, {0, kMaxPastActions},
              "how many of its latest actions the policy sees"),
  };
}

std::vector<Setting> rig_settings(Config& config) {
  RigSettings& rig = config.rig;
  constexpr Limits kMass = {1e-4, 1e4};
  constexpr Limits kLength = {0.005, 1000};
  constexpr Limits kSize = {0, 1e5};
  constexpr Limits kStart = {-1000, 1000};
  return {
      setting("rig.period_s", rig.period_s, {1e-4, 1}, "time between actions"),
      setting("rig.cart_mass_kg", rig.cart_mass_kg, kMass, "the cart, with all that moves with it"),
      setting("rig.rod_mass_kg", rig.rod_mass_kg, kMass, "the uniform rod"),
      setting("rig.rod_length_m", rig.rod_length_m, kLength, "from the pivot to the tip"),
      setting("rig.weight_mass_kg", rig.weight_mass_kg, {0, kMass.high}, "a weight on the rod"),
      setting("rig.weight_position", rig.weight_position, kShare,
              "the weight's distance from the pivot, as a share of the rod"),
      setting("rig.track_length_m", rig.track_length_m, kLength, "travel between the end stops"),
      setting("rig.gravity_m_s2", rig.gravity_m_s2, {0.01, 100}, "gravity"),
      setting("rig.angle_limit_rad", rig.angle_limit_rad, {0.01, 3.14},
              "the lean that counts as a fall"),
      setting("rig.force_n", rig.force_n, {1e-4, kSize.high}, "the strongest push"),
      setting("rig.force_levels", rig.force_levels, {2, 64},
              "actions, evenly spaced from -force_n to force_n"),
      setting("rig.chatter_penalty", rig.chatter_penalty, {0, 100},
              "reward lost by a full reversal of the force"),
      setting("rig.delay_s", rig.delay_s, {0, 14}, "from a command to its force"),
      setting("rig.cart_friction_n", rig.cart_friction_n, kSize, "dry friction on the track"),
      setting("rig.cart_damping_n_s_m", rig.cart_damping_n_s_m, kSize,
              "viscous friction on the track, the motor's back EMF included"),
      setting("rig.pivot_damping_n_m_s", rig.pivot_damping_n_m_s, kSize,
              "viscous friction at the pivot"),
      setting("rig.tolerance", config.rig_tolerance, {0, 0.9},
              "turn single masses, frictions and the delay into ranges, this share either way"),
      setting("rig.angle_resolution_rad", rig.angle_resolution_rad, kShare,
              "one count of the angle's encoder; 0 for exact"),
      setting("rig.position_resolution_m", rig.position_resolution_m, kShare,
              "one count of the position's encoder; 0 for exact"),
      setting("rig.angle_noise_rad", rig.angle_noise_rad, kShare, "deviation of the angle's noise"),
      setting("rig.position_noise_m", rig.position_noise_m, kShare,
              "deviation of the position's noise"),
      setting("rig.velocity_smoothing", rig.velocity_smoothing, kBelowOne,
              "share of the last velocity estimate that is kept"),
      setting("rig.angle_offset_rad", rig.angle_offset_rad, {-0.5, 0.5},
              "what an upright pole reads"),
      setting("rig.start_angle_rad", rig.start_angle_rad, kStart, "lean at the start"),
      setting("rig.start_angular_velocity_rad_s", rig.start_angular_velocity_rad_s, kStart,
              "angular velocity at the start"),
      setting("rig.start_position_m", rig.start_position_m, kStart,
              "distance from the centre at the start"),
      setting("rig.start_velocity_m_s", rig.start_velocity_m_s, kStart, "velocity at the start"),
  };
}

std::vector<Setting> external_settings(ExternalSettings& task) {
  constexpr Limits kFirst = {-1e6, 1e6};
  constexpr Limits kReward = {-1e30, 1e30};
  return {
      setting("external.name", task.name, "-.", 100, "the environment's name"),
      setting("external.observations", task.observations, {1, kMaxWidth - kMaxPastActions},
              "how many values the policy sees"),
      setting("external.observation_names", task.observation_names, " ", 10'000,
              "their names, between spaces"),
      setting("external.states", task.states, {0, 100'000},
              "how many states it reports by number; 0 if it reports values"),
      setting("external.first_state", task.first_state, kFirst, "the lowest state's number"),
      setting("external.actions", task.actions, {2, 4096}, "how many actions it takes"),
      setting("external.first_action", task.first_action, kFirst, "the lowest action's number"),
      setting("external.reward", task.reward, kReward,
              "the range of a step's reward, for learn.scale_values"),
      setting("external.reward_unit", task.reward_unit, {0, kReward.high},
              "the learner counts rewards in this; 0 for the size of the first"),
      setting("external.period_s", task.period_s, {0, 1e9}, "time between actions; 0 if unknown"),
      setting("external.success", task.success, kSuccessNames,
              "what a successful episode does: survive, finish, return or unknown"),
      setting("external.success_return", task.success_return, kReward,
              "the return that is a success"),
  };
}

std::vector<Setting> shared_learner_settings(Config& config) {
  ExplorationSettings& explore = config.explore;
  return {
      setting("learn.ranges", config.ranges, {-1e30, 1e30},
              "the usual range of each observed value"),
      setting("learn.discount", config.value.discount, kShare, "gamma"),
      setting("learn.scale_values", config.value.scaled, "map values onto [-1, 0]"),
      setting("explore.start", explore.start, kShare, "epsilon after the warm-up"),
      setting("explore.end", explore.end, kShare, "epsilon after explore.steps more steps"),
      setting("explore.steps", explore.steps, kCount, "length of that straight line"),
      setting("explore.warmup_steps", explore.warmup_steps, kCount, "random steps at first"),
      setting("explore.warmup_episodes", explore.warmup_episodes, kCount,
              "random episodes at first"),
      setting("explore.decay", explore.decay, kShare, "factor on epsilon at every step"),
      setting("explore.decay_after_episodes", explore.decay_after_episodes, kCount,
              "episodes before that factor sets in"),
      setting("explore.hold", explore.hold, {1, 1e6}, "most steps that a random action is held"),
  };
}

std::vector<Setting> learner_settings(Config& config) {
  DqnSettings& dqn = config.dqn;
  OptimizerSettings& optimizer = dqn.optimizer;
  TabularSettings& tabular = config.tabular;
  return {
      setting("dqn.hidden", config.hidden, {1, kMaxWidth}, kMaxHiddenLayers,
              "hidden layers' widths; [] is linear"),
      setting("dqn.activation", dqn.shape.activation, kActivationNames, "relu, elu or tanh"),
      setting("dqn.loss", dqn.loss, kLossNames, "mse or huber"),
      setting("dqn.optimizer", optimizer.kind, kOptimizerNames, "sgd, rmsprop or adam"),
      setting("dqn.learning_rate", optimizer.rate, {0, 1e6}, "the optimiser's step"),
      setting("dqn.adam_beta1", optimizer.beta1, kBelowOne, "decay of Adam's mean gradient"),
      setting("dqn.adam_beta2", optimizer.beta2, kBelowOne, "decay of Adam's mean square"),
      setting("dqn.rmsprop_decay", optimizer.rmsprop_decay, kBelowOne,
              "decay of RMSprop's mean square"),
      setting("dqn.optimizer_epsilon", optimizer.epsilon, {1e-12, 1},
              "added to the root of the mean square"),
      setting("dqn.batch", dqn.batch, {1, 65536}, "transitions in an update"),
      setting("dqn.replay", dqn.replay, {1, 2e9}, "transitions kept"),
      setting("dqn.start_after", dqn.start_after, {0, 2e9}, "steps before the first update"),
      setting("dqn.train_every", dqn.train_every, {1, 1e9}, "steps between batches"),
      setting("dqn.fits", dqn.fits, {1, 10000}, "updates on each batch"),
      setting("dqn.target_period", dqn.target_period, {0, 1e9},
              "how long the target network is frozen; 0 for none"),
      setting("dqn.target_unit", dqn.target_unit, kTargetUnitNames, "updates or episodes"),
      setting("dqn.double", dqn.double_q, "Double DQN"),
      setting("dqn.n_step", dqn.n_step, {1, 1000}, "rewards summed before bootstrapping"),
      setting("dqn.gap", dqn.gap, kBelowOne, "advantage learning's alpha; 0 for none"),
      setting("dqn.average", dqn.average, {0, 1e7},
              "updates over which the policy's weights are averaged; 0 for none"),
      setting("tabular.buckets", config.buckets, {1, 100000}, kMaxTableInputs,
              "buckets over each observed range: one count, or one for each"),
      setting("tabular.tilings", tabular.shape.tilings, {1, kMaxTilings},
              "shifted grids, a power of two; 1 is a plain table"),
      setting("tabular.learning_rate", tabular.rate, kShare, "alpha"),
      setting("tabular.trace_decay", tabular.trace_decay, kShare,
              "lambda, of eligibility traces; 0 for none"),
      setting("tabular.initial", tabular.initial, {-1e9, 1e9},
              "starting values, or a range to draw them from"),
  };
}

}  // namespace

std::vector<Setting> settings_of(Config& config) {
  std::vector<Setting> all = run_settings(config);
  for (const auto& more : {rig_settings(config), external_settings(config.described),
                           shared_learner_settings(config), learner_settings(config)}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

bool setting_applies(const Config& config, std::string_view key) {
  if (key.starts_with("rig.") || key == "train.start_spread") return config.is_rig();
  if (key.starts_with("external.")) return config.env == EnvId::kExternal;
  if (key.starts_with("dqn.")) return config.algo == Algo::kDqn;
  if (key.starts_with("tabular.")) return config.algo != Algo::kDqn;
  return true;
}

std::string config_text(Config config, ConfigText kind) {
  std::string text = fmt::format("format = {}\n", kConfigFormat);
  std::string_view open_section;
  for (const Setting& entry : settings_of(config)) {
    const bool about_the_run =
        entry.key.starts_with("train.") || entry.key == "seed" || entry.key == "backend";
    if (!setting_applies(config, entry.key) || (kind == ConfigText::kPolicy && about_the_run)) {
      continue;
    }
    const std::size_t name_start = entry.key.find('.') + 1;
    if (const std::string_view section = entry.key.substr(0, name_start); section != open_section) {
      text += fmt::format("\n[{}]\n", section.substr(0, name_start - 1));
      open_section = section;
    }
    const std::string_view name = entry.key.substr(name_start);
    text += kind == ConfigText::kWhole ? entry.explained(name)
                                       : fmt::format("{} = {}\n", name, entry.text());
  }
  return text;
}

}  // namespace poise
