#pragma once

#include "poise/core/range.hpp"

namespace poise {

enum class RigModel {
  /// The true mechanics of a pole on a cart.
  kMechanics,
  /// What the 2024 study's simulator computes, which is not physics: the pole gains energy, does
  /// not act on the cart, and tips towards a push. It ignores the cart's mass.
  kStudy,
};

/// A pole on a cart on a track. Each Range is drawn anew for every episode. The defaults are the
/// study's rig, but for the cart's mass, which it does not give.
struct RigSettings {
  RigModel model = RigModel::kMechanics;
  float period_s = 0.02F;

  Range cart_mass_kg = 0.17F;
  Range rod_mass_kg = 0.17F;
  Range rod_length_m = 0.305F;
  Range weight_mass_kg = 0.09F;
  /// The added weight's distance from the pivot, as a share of the rod.
  Range weight_position = 0.875F;
  /// The cart's whole travel between the end stops.
  Range track_length_m = 0.5F;
  Range gravity_m_s2 = 9.81F;
  float angle_limit_rad = 25 * math::kPi / 180;

  /// Actions push with `force_levels` forces, evenly spaced from -force_n to force_n.
  Range force_n = 2.3F;
  int force_levels = 2;
  /// The reward lost by a full reversal of the force; smaller changes lose in proportion.
  float chatter_penalty = 0;
  Range delay_s = 0;

  Range cart_friction_n = 0;
  Range cart_damping_n_s_m = 0;
  Range pivot_damping_n_m_s = 0;

  /// With any of these four, only positions are measured and velocities are estimated from them.
  Range angle_resolution_rad = 0;
  Range position_resolution_m = 0;
  Range angle_noise_rad = 0;
  Range position_noise_m = 0;
  float velocity_smoothing = 0;
  /// What the angle reads when the pole is upright.
  Range angle_offset_rad = 0;

  Range start_angle_rad = 0;
  Range start_angular_velocity_rad_s = {-0.5F, 0.5F};
  Range start_position_m = 0;
  Range start_velocity_m_s = 0;

  [[nodiscard]] constexpr bool rubs() const {
    return cart_friction_n.high > 0 || cart_damping_n_s_m.high > 0 || pivot_damping_n_m_s.high > 0;
  }

  [[nodiscard]] constexpr bool estimates_velocities() const {
    return angle_resolution_rad.high > 0 || position_resolution_m.high > 0 ||
           angle_noise_rad.high > 0 || position_noise_m.high > 0;
  }
};

}  // namespace poise
