#include "train/presets.hpp"

#include <array>
#include <string>

#include "support/names.hpp"

namespace poise {
namespace {

struct TaskDefaults {
  std::string_view both;
  std::string_view dqn;
  std::string_view tabular;
};

// A policy that falls once in 200 episodes would often pass a shorter validation, and then fail
// two of a user's hundred.
constexpr TaskDefaults kRigDefaults = {"train = { validation_episodes = 1000, start_spread = 0.3 }",
                                       R"(
train = { max_steps = 200_000, validate_every = 500 }
dqn = { learning_rate = 0.003, target_period = 20, gap = 0.5 }
)",
                                       R"(
train = { max_steps = 10_000_000, validate_every = 200_000, episode_steps = 200 }
tabular.trace_decay = 0.5
)"};

constexpr TaskDefaults kCartPoleDefaults = {R"(
train.validation_episodes = 200
learn.discount = 0.99
)",
                                            R"(
train = { max_steps = 200_000, validate_every = 250 }
explore.hold = 5
dqn = { learning_rate = 0.002, target_period = 20, n_step = 3, gap = 0.5 }
)",
                                            R"(
train = { max_steps = 10_000_000, validate_every = 20_000 }
tabular = { buckets = 4, trace_decay = 0.5 }
)"};

constexpr TaskDefaults kMountainCarDefaults = {R"(
train = { validation_episodes = 200, target_return = -101 }
learn.discount = 0.995
)",
                                               R"(
train = { max_steps = 500_000, validate_every = 500 }
explore = { start = 0.03, end = 0.03, hold = 30 }
dqn = { learning_rate = 0.002, replay = 50_000, target_period = 100, n_step = 4, gap = 0.5, average = 100 }
)",
                                               R"(
train = { max_steps = 10_000_000, validate_every = 20_000 }
explore = { start = 0.01, end = 0.01 }
tabular = { buckets = 14, trace_decay = 0.8 }
)"};

constexpr TaskDefaults kAcrobotDefaults = {R"(
train = { validation_episodes = 200, target_return = -77, target_success = 0.99 }
learn.discount = 0.995
)",
                                           R"(
train = { max_steps = 1_000_000, validate_every = 2500 }
learn.ranges = [[-1, 1], [-0.5, 0.5], [-1, 1], [-0.5, 0.5], [-2, 2], [-4, 4]]
explore = { start = 0.05, end = 0.05 }
dqn = { replay = 50_000, train_every = 4, target_period = 100, n_step = 3, gap = 0.5, average = 300 }
)",
                                           R"(
train = { max_steps = 10_000_000, validate_every = 20_000 }
explore = { start = 0.01, end = 0.01 }
tabular = { buckets = [2, 3, 2, 3, 5, 5], trace_decay = 0.8 }
)"};

// With no target, no validation passes, and the run keeps the best policy of all its steps. Values
// are in external.reward_unit, since no reward's range is known for sure.
constexpr TaskDefaults kExternalDefaults = {R"(
learn = { discount = 0.99, scale_values = false }
[train]
target_return = inf
target_margin = 2
target_success = 0
validation_episodes = 100
validation_ratio = 2
)",
                                            R"(
train = { max_steps = 500_000, validate_every = 2500 }
explore = { start = 0.3, end = 0.02, steps = 10_000, hold = 10 }
[dqn]
hidden = [128, 128]
learning_rate = 0.0007
batch = 64
replay = 100_000
start_after = 200
train_every = 2
target_period = 100
n_step = 4
gap = 0.5
average = 300
)",
                                            R"(
train = { max_steps = 2_000_000, validate_every = 10_000 }
explore = { start = 0.3, end = 0.05, steps = 50_000 }
tabular = { buckets = 6, tilings = 8, learning_rate = 0.2, trace_decay = 0.7 }
)"};

/// On top of those, for numbered states: they have no inertia, and none resembles its neighbour.
/// Such tasks' targets are often the optimum itself, which leaves no room for a margin. A table
/// of zeros would take action 0 everywhere until it met a reward.
constexpr TaskDefaults kStateDefaults = {
    "train = { validation_episodes = 1000, target_margin = 0 }\nexplore.hold = 1", R"(
explore = { start = 1, end = 0.1, steps = 20_000 }
dqn = { batch = 32, train_every = 1, target_period = 20, n_step = 1, gap = 0 }
)",
    R"(
explore = { start = 1, end = 0.2 }
tabular = { tilings = 1, learning_rate = 0.1, trace_decay = 0, initial = [0, 0.001] }
)"};

/// In the order of EnvId.
constexpr std::array kTaskDefaults = {kRigDefaults,         kRigDefaults,     kCartPoleDefaults,
                                      kMountainCarDefaults, kAcrobotDefaults, kExternalDefaults};

/// What all of the 2024 study's learners have in common, where it differs from ours.
constexpr std::string_view kStudy = R"(
train = { max_steps = 1e15, stop_when_solved = false, episode_steps = 0, start_spread = 0 }
learn = { discount = 1, scale_values = false }
explore = { start = 0.2, end = 0.2, steps = 0, warmup_steps = 0, decay = 0.999, hold = 1 }
)";

constexpr std::string_view kStudyQ = R"(
algo = "q"
train.max_episodes = 15_000
learn.ranges = [[-0.436, 0.436], [-6, 6], [-0.25, 0.25], [-1.8, 1.8]]
explore = { warmup_episodes = 3750, decay_after_episodes = 7500 }
tabular = { buckets = 30, tilings = 1, learning_rate = 1, trace_decay = 0, initial = [0, 1] }
)";

// Ranges of [-1, 1] leave the inputs unscaled. RMSprop's constants are Keras's.
constexpr std::string_view kStudyDqn = R"(
algo = "dqn"
train.max_episodes = 1000
learn.ranges = [[-1, 1], [-1, 1], [-1, 1], [-1, 1]]
explore = { warmup_episodes = 250, decay_after_episodes = 500 }
[dqn]
hidden = [128, 64]
activation = "elu"
loss = "mse"
optimizer = "rmsprop"
learning_rate = 0.001
rmsprop_decay = 0.9
optimizer_epsilon = 1e-7
replay = 300
batch = 100
start_after = 100
train_every = 1
fits = 8
target_period = 0
double = false
n_step = 1
gap = 0
average = 0
)";

constexpr std::string_view kStudyTarget = R"(
train.max_episodes = 100
explore = { warmup_episodes = 25, decay_after_episodes = 20 }
dqn = { target_period = 10, target_unit = "episodes" }
)";

/// Textbook DQN, for timing against other libraries.
constexpr std::string_view kPlainDqn = R"(
algo = "dqn"
train = { episode_steps = 0, start_spread = 0 }
learn = { discount = 0.99, scale_values = false }
explore = { start = 0.1, end = 0.1, steps = 0, warmup_steps = 0, hold = 1 }
[dqn]
hidden = [64, 64]
activation = "relu"
loss = "mse"
optimizer = "adam"
learning_rate = 0.001
replay = 10_000
batch = 32
start_after = 1
train_every = 1
target_period = 100
double = false
n_step = 1
gap = 0
average = 0
)";

/// A real rig, as far as it is known before it is measured: 12-bit sensors and a lagging motor.
constexpr std::string_view kRealRig = R"(
[rig]
delay_s = [0.01, 0.03]
angle_resolution_rad = 0.0015
position_resolution_m = 0.00015
)";

/// Short episodes from wide starts teach a policy to come back from the ends of the track.
constexpr std::string_view kRobust = R"(
train = { episode_steps = 200, start_spread = 0.5 }
dqn = { n_step = 3, average = 300 }
[rig]
tolerance = 0.35
force_levels = 3
chatter_penalty = 0.05
cart_friction_n = [0, 0.3]
cart_damping_n_s_m = [0, 1]
pivot_damping_n_m_s = [0, 0.001]
angle_noise_rad = [0, 0.001]
angle_offset_rad = [-0.02, 0.02]
position_noise_m = [0, 0.0001]
start_angle_rad = [-0.05, 0.05]
start_angular_velocity_rad_s = [-0.2, 0.2]
start_position_m = [-0.05, 0.05]
)";

/// A real step is dear and an update is cheap.
constexpr std::string_view kOnRig = R"(
train = { max_steps = 50_000, validate_every = 250, validation_episodes = 1, episode_steps = 250 }
explore = { start = 0.02, end = 0.02 }
dqn = { batch = 64, fits = 8, target_period = 24, n_step = 3, average = 400 }
)";

constexpr std::array<std::string_view, 7> kPresetNames = {
    "study-q", "study-dqn", "study-dqn-target", "study-linear", "plain-dqn", "robust", "on-rig"};

/// In the order of their names, each a stack of documents in rising priority.
constexpr std::array<std::array<std::string_view, 3>, kPresetNames.size()> kPresets = {{
    {kStudy, kStudyQ},
    {kStudy, kStudyDqn},
    {kStudy, kStudyDqn, kStudyTarget},
    {kStudy, kStudyDqn, "dqn.hidden = []"},
    {kPlainDqn},
    {kRealRig, kRobust},
    {kRealRig, kOnRig},
}};

}  // namespace

Assignments tuned_defaults(const Config& named) {
  const auto chosen = [&](const TaskDefaults& defaults) {
    return assignments_in_toml(defaults.both, "defaults") +
           assignments_in_toml(named.algo == Algo::kDqn ? defaults.dqn : defaults.tabular,
                               "defaults");
  };
  const Assignments defaults = chosen(kTaskDefaults[static_cast<int>(named.env)]);
  return named.described.states > 0 ? defaults + chosen(kStateDefaults) : defaults;
}

std::span<const std::string_view> preset_names() { return kPresetNames; }

Assignments preset(std::string_view name) {
  Assignments assignments;
  for (const std::string_view text : kPresets[find_name("preset", name, kPresetNames)]) {
    assignments = assignments + assignments_in_toml(text, "preset " + std::string(name));
  }
  for (Assignment& assignment : assignments) assignment.of_preset = true;
  return assignments;
}

}  // namespace poise
