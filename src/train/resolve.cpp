#include "train/resolve.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "support/error.hpp"
#include "train/environment.hpp"
#include "train/presets.hpp"
#include "train/settings.hpp"

namespace poise {
namespace {

RigBody middle_body(RigSettings rig) {
  for (Range* value : {&rig.cart_mass_kg, &rig.rod_mass_kg, &rig.rod_length_m, &rig.weight_mass_kg,
                       &rig.weight_position}) {
    *value = value->middle();
  }
  rig.model = RigModel::kMechanics;
  Random unused;
  return RigBody::draw(rig, unused);
}

/// A preset's friction and delay are for the default rig, and would swamp a small or fast one.
void scale_preset_to_rig(RigSettings& rig, const Assignments& given) {
  constexpr float kMostDelayPeriods = 3;
  const auto scale = [&](std::string_view key, Range& value, float factor) {
    const auto last = std::ranges::find(given.rbegin(), given.rend(), key, &Assignment::key);
    if (last != given.rend() && last->of_preset) value = {value.low * factor, value.high * factor};
  };
  const RigBody usual = middle_body({});
  const RigBody body = middle_body(rig);
  scale("rig.cart_friction_n", rig.cart_friction_n, body.mass / usual.mass);
  scale("rig.cart_damping_n_s_m", rig.cart_damping_n_s_m, body.mass / usual.mass);
  // This keeps the pole's damping ratio.
  scale("rig.pivot_damping_n_m_s", rig.pivot_damping_n_m_s,
        std::sqrt(body.inertia / usual.inertia * (body.moment / usual.moment)));
  if (rig.delay_s.high > kMostDelayPeriods * rig.period_s) {
    scale("rig.delay_s", rig.delay_s, kMostDelayPeriods * rig.period_s / rig.delay_s.high);
  }
}

/// The tolerance is used up, so that the resolved settings read back as they are.
void widen_by_tolerance(Config& config) {
  RigSettings& rig = config.rig;
  const float share = std::exchange(config.rig_tolerance, 0);
  for (Range* value : {&rig.cart_mass_kg, &rig.rod_mass_kg, &rig.weight_mass_kg, &rig.delay_s,
                       &rig.cart_friction_n, &rig.cart_damping_n_s_m, &rig.pivot_damping_n_m_s}) {
    if (value->width() == 0) *value = {value->low * (1 - share), value->high * (1 + share)};
  }
}

/// The actions that a rig's next motion or reward still depends on.
int actions_in_flight(const RigSettings& rig) {
  const auto delayed = static_cast<int>(std::ceil(rig.delay_s.high / rig.period_s - 1e-3F));
  // An estimated velocity is that of half a period ago.
  return std::max(delayed + (rig.estimates_velocities() ? 1 : 0), rig.chatter_penalty > 0 ? 1 : 0);
}

/// A longer pole or a faster loop takes more steps to fall, so it must look more steps ahead.
float stretched_discount(float discount, const RigSettings& rig) {
  constexpr RigSettings kUsual;
  const float pace =
      rig.period_s / kUsual.period_s * math::sqrt(kUsual.rod_length_m.high / rig.rod_length_m.high);
  return math::round(1e4F * (1 - (1 - discount) * math::clamp(pace, 0.01F, 1))) / 1e4F;
}

void derive_external(Config& config, const Assignments& given) {
  constexpr int kReplayValues = 16 << 20;
  constexpr double kTableValues = 4 << 20;
  ExternalSettings& task = config.described;
  if (task.states > 0 && !sets(given, "external.observations")) {
    task.observations = config.algo == Algo::kDqn ? task.states : 1;
  }
  if (task.observations > kMaxWidth - kMaxPastActions) {
    throw InputError("dqn takes at most {} states, not {}; use q or sarsa",
                     kMaxWidth - kMaxPastActions, task.states);
  }
  if (!sets(given, "tabular.buckets")) {
    // A table's size is a power of its buckets, and each tiling overhangs by one.
    const double cells = kTableValues / config.tabular.shape.tilings / task.actions;
    const int fitting = static_cast<int>(std::pow(cells, 1.0 / task.observations)) - 1;
    config.buckets = {task.states > 0 ? task.states : std::clamp(fitting, 1, config.buckets[0])};
  }
  // Hidden layers would only mix the states up. Plain descent moves each state's own weight, as in
  // a table, and is stable below a rate of 0.5. The three choices suit only each other.
  if (task.states > 0 && !sets(given, "dqn.hidden") && !sets(given, "dqn.optimizer") &&
      !sets(given, "dqn.learning_rate")) {
    config.hidden = {};
    config.dqn.optimizer.kind = OptimizerKind::kSgd;
    config.dqn.optimizer.rate = 0.4F;
  }
  if (!sets(given, "dqn.replay")) {
    config.dqn.replay = std::min(config.dqn.replay, kReplayValues / (2 * task.observations));
  }
}

void derive(Config& config, const Assignments& given) {
  scale_preset_to_rig(config.rig, given);
  widen_by_tolerance(config);
  if (config.backend == BackendId::kAuto) config.backend = BackendId::kSimd;
  if (!config.train.stop_when_solved && !sets(given, "train.validate_every")) {
    config.train.validate_every = 0;
  }
  if (config.is_rig() && !sets(given, "episode.past_actions")) {
    config.episode.past_actions = actions_in_flight(config.rig);
  }
  if (config.is_rig() && !sets(given, "learn.discount")) {
    config.value.discount = stretched_discount(config.value.discount, config.rig);
  }
  if (config.env == EnvId::kExternal) derive_external(config, given);
  const EnvironmentFacts facts = facts_of(config);
  if (config.episode.time_limit == 0) config.episode.time_limit = facts.time_limit;
  if (config.ranges.empty()) config.ranges = facts.ranges;
  if (config.ranges.size() != facts.ranges.size()) {
    throw InputError("learn.ranges has {} ranges, but {} observes {} values", config.ranges.size(),
                     config.env_name(), facts.ranges.size());
  }
}

void check_rig(const RigSettings& rig) {
  const auto reach = [](Range range) { return std::max(-range.low, range.high); };
  if (rig.delay_s.high > rig.period_s * (Rig::kMaxDelayPeriods + 1e-3F)) {
    throw InputError("rig.delay_s must be at most {} times rig.period_s", Rig::kMaxDelayPeriods);
  }
  if (reach(rig.start_angle_rad) >= rig.angle_limit_rad) {
    throw InputError("rig.start_angle_rad must lie within rig.angle_limit_rad");
  }
  if (reach(rig.start_position_m) >= rig.track_length_m.low / 2) {
    throw InputError("rig.start_position_m must lie within half of rig.track_length_m");
  }
}

void check_external(const ExternalSettings& task) {
  if (task.states > 0 && task.observations != 1 && task.observations != task.states) {
    throw InputError("external.observations must be 1 or external.states");
  }
}

void check_table(const Config& config) {
  if (!std::has_single_bit(static_cast<unsigned>(config.tabular.shape.tilings))) {
    throw InputError("tabular.tilings must be a power of two, not {}",
                     config.tabular.shape.tilings);
  }
  if (config.buckets.size() != 1 && config.buckets.size() != config.ranges.size()) {
    throw InputError("tabular.buckets must be one count, or one for each of {} observed values",
                     config.ranges.size());
  }
  if (config.ranges.size() + config.episode.past_actions > kMaxTableInputs) {
    throw InputError(
        "a table takes at most {} inputs, not {} observed values and {} past actions; use dqn",
        kMaxTableInputs, config.ranges.size(), config.episode.past_actions);
  }
}

void check(const Config& config, const Assignments& given) {
  if (config.backend == BackendId::kCuda && config.algo != Algo::kDqn) {
    throw InputError("only dqn trains on a GPU; use --backend auto for {}", name_of(config.algo));
  }
  if (config.value.scaled && config.value.discount == 1) {
    throw InputError(
        "learn.discount = 1 leaves values unbounded; set learn.scale_values=false too");
  }
  if (config.algo != Algo::kDqn) check_table(config);
  if (config.is_rig()) check_rig(config.rig);
  if (config.env == EnvId::kExternal) check_external(config.described);
  for (const Assignment& assignment : given) {
    const bool of_a_task =
        assignment.key.starts_with("rig.") || assignment.key.starts_with("external.");
    if (of_a_task && !setting_applies(config, assignment.key)) {
      throw InputError("{} does not apply to {}", assignment.key, config.env_name());
    }
  }
}

}  // namespace

void assign(const std::vector<Setting>& settings, const Assignments& assignments) {
  std::vector<std::string_view> keys;
  keys.reserve(settings.size());
  for (const Setting& entry : settings) keys.push_back(entry.key);
  for (const auto& [key, value, origin, of_preset] : assignments) {
    try {
      settings[find_name("setting", key, keys)].assign(value);
    } catch (const InputError& error) {
      if (origin.empty()) throw;
      throw InputError("{}: {}", origin, error.what());
    }
  }
}

bool sets(const Assignments& given, std::string_view key) {
  return std::ranges::find(given, key, &Assignment::key) != given.end();
}

Config assigned(const Assignments& given) {
  Config config;
  assign(settings_of(config), given);
  return config;
}

Config resolve(const Assignments& given) {
  // The defaults depend on the task and the learner, so those are read first.
  Config config = assigned(tuned_defaults(assigned(given)) + given);
  derive(config, given);
  check(config, given);
  return config;
}

Config resolve_changed(const Assignments& stored, const Assignments& changes) {
  if (!sets(changes, "rig.period_s")) return resolve(stored + changes);
  const Config before = resolve(stored);
  const double stretch = double{before.rig.period_s} / resolve(stored + changes).rig.period_s;
  const auto steps = std::max(std::llround(before.episode.time_limit * stretch), 1LL);
  return resolve(stored + Assignments{{"episode.time_limit", steps}} + changes);
}

std::vector<std::string_view> differences(Config first, Config second) {
  const std::vector<Setting> ours = settings_of(first);
  const std::vector<Setting> theirs = settings_of(second);
  std::vector<std::string_view> keys;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (ours[i].text() != theirs[i].text()) keys.push_back(ours[i].key);
  }
  return keys;
}

}  // namespace poise
