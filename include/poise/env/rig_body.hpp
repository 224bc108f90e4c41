#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "poise/core/state.hpp"
#include "poise/env/rig_settings.hpp"
#include "poise/env/runge_kutta.hpp"

namespace poise {

/// Calls function(model, rubs) with both as constants, to keep branches out of the integrator.
template <class Function>
constexpr void with_rig_kind(RigModel model, bool rubs, const Function& function) {
  const auto with_model = [&](auto kind) {
    rubs ? function(kind, std::true_type{}) : function(kind, std::false_type{});
  };
  model == RigModel::kStudy ? with_model(std::integral_constant<RigModel, RigModel::kStudy>{})
                            : with_model(std::integral_constant<RigModel, RigModel::kMechanics>{});
}

/// One rig's mechanics. Its motion is the angle from upright (positive towards positive position),
/// the angular velocity, the position from the track's centre and the velocity.
struct RigBody {
  /// What the force must accelerate.
  float mass;
  /// The pole's mass times the distance to its centre of mass.
  float moment;
  /// The pole's moment of inertia about the pivot.
  float inertia;
  float length;
  float gravity;
  float cart_friction;
  float cart_damping;
  float pivot_damping;
  /// Dry friction grows with speed at this slope up to its full size, since a jump at rest would
  /// make the integrator chatter.
  float grip;
  /// Runge-Kutta steps in one period, enough to keep the fastest motion accurate.
  std::int32_t substeps;

  static constexpr RigBody draw(const RigSettings& settings, Random& random) {
    const float cart = settings.cart_mass_kg.draw(random);
    const float rod = settings.rod_mass_kg.draw(random);
    const float weight = settings.weight_mass_kg.draw(random);
    const bool study = settings.model == RigModel::kStudy;

    RigBody body{};
    body.length = settings.rod_length_m.draw(random);
    const float arm = settings.weight_position.draw(random) * body.length;
    body.mass = study ? rod : cart + rod + weight;
    body.moment = study ? rod * body.length : rod * body.length / 2 + weight * arm;
    body.inertia = rod * body.length * body.length / (study ? 1 : 3) + weight * arm * arm;
    body.gravity = settings.gravity_m_s2.draw(random);
    body.cart_friction = settings.cart_friction_n.draw(random);
    body.cart_damping = settings.cart_damping_n_s_m.draw(random);
    body.pivot_damping = settings.pivot_damping_n_m_s.draw(random);

    // An upright pole and its cart give way to each other, so each acts lighter than it is.
    const float yield = study ? 1 : 1 - body.moment * body.moment / (body.mass * body.inertia);
    const float fastest =
        math::sqrt(body.moment * body.gravity / (body.inertia * yield)) +
        (body.cart_damping / body.mass + body.pivot_damping / body.inertia) / yield;
    body.substeps =
        1 + static_cast<std::int32_t>(math::clamp(4 * fastest * settings.period_s, 0, 999));
    body.grip = body.mass * yield * static_cast<float>(body.substeps) / settings.period_s;
    return body;
  }

  /// The motion after `seconds`, at most one period, under a constant force.
  [[nodiscard, gnu::flatten, gnu::noinline]] constexpr Motion advance(RigModel model, Motion motion,
                                                                      float force,
                                                                      float seconds) const {
    const float step = substeps > 1 ? seconds / static_cast<float>(substeps) : seconds;
    const bool rubs = cart_friction > 0 || cart_damping > 0 || pivot_damping > 0;
    with_rig_kind(model, rubs, [&](auto kind, auto with_friction) {
      for (int i = 0; i < substeps; ++i) {
        motion = substep<kind, with_friction>(motion, force, step,
                                              [](float angle) { return math::sin_cos(angle); });
      }
    });
    return motion;
  }

  /// One Runge-Kutta step. Leaving out friction that is zero changes no bit.
  template <RigModel kModel, bool kRubs, class Trigonometry>
  [[nodiscard]] constexpr Motion substep(const Motion& start, float force, float seconds,
                                         const Trigonometry& sin_cos) const {
    return runge_kutta(start, seconds, [&](const Motion& now) -> Motion {
      const auto [sin, cos] = sin_cos(now[0]);
      const float spin = now[1];
      const float velocity = now[3];
      float push = force;
      float on_pole = moment * gravity * sin;
      if constexpr (kRubs) {
        push -=
            math::clamp(grip * velocity, -cart_friction, cart_friction) + cart_damping * velocity;
        on_pole -= pivot_damping * spin;
      }
      if constexpr (kModel == RigModel::kStudy) {
        return {spin, spin + (on_pole + push * length * cos) * (1 / inertia), velocity,
                push * (1 / mass)};
      } else {
        const float coupling = moment * cos;
        const float on_cart = push + moment * spin * spin * sin;
        const float inverse = 1 / (mass * inertia - coupling * coupling);
        return {spin, (mass * on_pole - coupling * on_cart) * inverse, velocity,
                (inertia * on_cart - coupling * on_pole) * inverse};
      }
    });
  }

  template <class Visit>
  constexpr void visit_state(Visit& visit) {
    visit({"body", "mass"}, scalar_of(mass));
    visit({"body", "moment"}, scalar_of(moment));
    visit({"body", "inertia"}, scalar_of(inertia));
    visit({"body", "length"}, scalar_of(length));
    visit({"body", "gravity"}, scalar_of(gravity));
    visit({"body", "cart_friction"}, scalar_of(cart_friction));
    visit({"body", "cart_damping"}, scalar_of(cart_damping));
    visit({"body", "pivot_damping"}, scalar_of(pivot_damping));
    visit({"body", "grip"}, scalar_of(grip));
    visit({"body", "substeps"}, scalar_of(substeps));
  }
};

}  // namespace poise
