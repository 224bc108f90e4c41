#pragma once

#include <array>
#include <cstdint>

#include "poise/env/environment.hpp"
#include "poise/env/rig_body.hpp"
#include "poise/env/sensor.hpp"

namespace poise {

/// Balancing a pole on a cart, through a motor that lags and sensors that are coarse and noisy.
class Rig {
 public:
  static constexpr std::array kObservations = {"angle", "angular_velocity", "position", "velocity"};
  static constexpr const char* kAction = "force_n";
  static constexpr Goal kGoal = Goal::kLastToTheLimit;
  static constexpr int kMaxDelayPeriods = 14;

  struct State {
    Motion motion;
    RigBody body;
    float track_end;
    float full_force;
    float delay_periods;
    float angle_offset;
    /// A ring of the latest commands, from -1 to 1, indexed by the step.
    std::array<float, kMaxDelayPeriods + 2> commands;
    std::uint32_t step;
    Sensor angle_sensor;
    Sensor position_sensor;

    constexpr float& command(std::uint32_t age) { return commands[(step - age) % commands.size()]; }

    template <class Visit>
    constexpr void visit_state(Visit& visit) {
      visit({"env", "motion"}, vector_of(motion.data(), motion.size()));
      body.visit_state(visit);
      visit({"env", "track_end"}, scalar_of(track_end));
      visit({"env", "full_force"}, scalar_of(full_force));
      visit({"env", "delay_periods"}, scalar_of(delay_periods));
      visit({"env", "angle_offset"}, scalar_of(angle_offset));
      visit({"env", "commands"}, vector_of(commands.data(), commands.size()));
      visit({"env", "step"}, scalar_of(step));
      angle_sensor.visit_state(visit, "angle_sensor");
      position_sensor.visit_state(visit, "position_sensor");
    }
  };

  constexpr explicit Rig(const RigSettings& settings = {})
      : settings_(settings),
        estimates_velocities_(settings.estimates_velocities()),
        per_level_(1 / static_cast<float>(settings.force_levels - 1)) {}

  [[nodiscard]] constexpr int actions() const { return settings_.force_levels; }
  [[nodiscard]] constexpr float action_value(int action) const {
    return command_for(action) * settings_.force_n.middle();
  }
  [[nodiscard]] constexpr float period_s() const { return settings_.period_s; }
  /// One minute.
  [[nodiscard]] constexpr int time_limit() const {
    return static_cast<int>(math::round(60 / settings_.period_s));
  }
  [[nodiscard]] constexpr Range reward_range() const {
    return {1 / (1 + settings_.angle_limit_rad) - settings_.chatter_penalty, 1};
  }

  /// The speeds are about those of a pole falling to its limit, and of a cart that must follow it.
  [[nodiscard]] constexpr std::array<Range, 4> observation_ranges() const {
    const float gravity = settings_.gravity_m_s2.high;
    const float track_end = settings_.track_length_m.high / 2;
    const float fall_rate = math::sqrt(1.5F * gravity / settings_.rod_length_m.low);
    return {Range::around_zero(settings_.angle_limit_rad),
            Range::around_zero(fall_rate * settings_.angle_limit_rad),
            Range::around_zero(track_end),
            Range::around_zero(math::sqrt(gravity * settings_.angle_limit_rad * track_end))};
  }

  [[nodiscard]] constexpr const RigSettings& settings() const { return settings_; }

  /// This rig, with starts that also reach `share` of each observed range. Training gains by them.
  [[nodiscard]] constexpr Rig with_wider_starts(float share) const {
    RigSettings wider = settings_;
    const std::array starts = {&wider.start_angle_rad, &wider.start_angular_velocity_rad_s,
                               &wider.start_position_m, &wider.start_velocity_m_s};
    for (std::size_t i = 0; i < starts.size() && share > 0; ++i) {
      const float reach = share * observation_ranges()[i].high;
      *starts[i] = {std::min(starts[i]->low, -reach), std::max(starts[i]->high, reach)};
    }
    return Rig(wider);
  }

  constexpr void reset(State& state, Random& random, float* observation) const {
    state.motion = {
        settings_.start_angle_rad.draw(random), settings_.start_angular_velocity_rad_s.draw(random),
        settings_.start_position_m.draw(random), settings_.start_velocity_m_s.draw(random)};
    state.body = RigBody::draw(settings_, random);
    state.track_end = settings_.track_length_m.draw(random) / 2;
    state.full_force = settings_.force_n.draw(random);
    state.delay_periods =
        math::clamp(settings_.delay_s.draw(random) / settings_.period_s, 0, kMaxDelayPeriods);
    state.angle_offset = settings_.angle_offset_rad.draw(random);
    state.commands = {};
    state.step = 0;
    state.angle_sensor = {settings_.angle_resolution_rad.draw(random),
                          settings_.angle_noise_rad.draw(random)};
    state.position_sensor = {settings_.position_resolution_m.draw(random),
                             settings_.position_noise_m.draw(random)};
    // The sensors were already being read one period before the start.
    const auto prime = [&](Sensor& sensor, float position, float velocity) {
      sensor.estimate = {sensor.read(position - velocity * period_s(), random), velocity};
    };
    prime(state.angle_sensor, state.motion[0] + state.angle_offset, state.motion[1]);
    prime(state.position_sensor, state.motion[2], state.motion[3]);
    observe(state, random, observation);
  }

  constexpr Outcome step(State& state, int action, Random& random, float* observation) const {
    apply(state, begin_step(state, action));
    return finish_step(state, random, observation);
  }

  /// A constant force for some time.
  struct Push {
    float force;
    float seconds;
  };

  /// step() in two halves, for a caller that applies the pushes of many rigs at once.
  constexpr Push begin_step(State& state, int action) const {
    ++state.step;
    const float command = command_for(action);
    state.command(0) = command;
    if (state.delay_periods == 0) return {command * state.full_force, period_s()};

    // A delay that is no whole number of periods changes the force part of the way through one.
    const auto whole = static_cast<std::uint32_t>(state.delay_periods);
    const float part = state.delay_periods - static_cast<float>(whole);
    if (part > 0) apply(state, {state.command(whole + 1) * state.full_force, part * period_s()});
    return {state.command(whole) * state.full_force, (1 - part) * period_s()};
  }

  constexpr Outcome finish_step(State& state, Random& random, float* observation) const {
    observe(state, random, observation);

    const float lean = math::abs(state.motion[0]);
    const bool at_stop = math::abs(state.motion[2]) >= state.track_end;
    float penalty = at_stop ? 5.0F : 0.0F;
    if (settings_.chatter_penalty > 0) {
      penalty += settings_.chatter_penalty * (math::abs(state.command(0) - state.command(1)) / 2);
    }
    return {1 / (1 + lean) - penalty, at_stop || !(lean < settings_.angle_limit_rad)};
  }

 private:
  [[nodiscard]] constexpr float command_for(int action) const {
    return static_cast<float>(2 * action + 1 - settings_.force_levels) * per_level_;
  }

  constexpr void apply(State& state, Push push) const {
    state.motion = state.body.advance(settings_.model, state.motion, push.force, push.seconds);
  }

  constexpr void observe(State& state, Random& random, float* observation) const {
    Motion seen = state.motion;
    seen[0] += state.angle_offset;
    if (!estimates_velocities_) {
      observe_exactly(seen, observation);
      return;
    }
    const auto measure = [&](Sensor& sensor, int index) {
      sensor.estimate.update(sensor.read(seen[index], random), settings_.period_s,
                             settings_.velocity_smoothing);
      observation[index] = sensor.estimate.position;
      observation[index + 1] = sensor.estimate.velocity;
    };
    measure(state.angle_sensor, 0);
    measure(state.position_sensor, 2);
  }

  RigSettings settings_;
  bool estimates_velocities_;
  float per_level_;
};

}  // namespace poise
