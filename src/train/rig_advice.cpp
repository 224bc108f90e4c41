#include "train/rig_advice.hpp"

#include <fmt/core.h>

namespace poise {

std::string rig_text(const RigSettings& rig) {
  const auto size = [](Range range) {
    return range.width() == 0 ? fmt::format("{:.3g}", range.low)
                              : fmt::format("{:.3g} to {:.3g}", range.low, range.high);
  };
  return fmt::format(
      "cart {} kg, rod {} m and {} kg, weight {} kg, track {} m, force {} N, {:.4g} Hz",
      size(rig.cart_mass_kg), size(rig.rod_length_m), size(rig.rod_mass_kg),
      size(rig.weight_mass_kg), size(rig.track_length_m), size(rig.force_n), 1 / rig.period_s);
}

std::string doubts_about(const RigSettings& rig) {
  constexpr float kLeastAcceleration = 2;
  constexpr float kLongestRodM = 4;
  constexpr float kLongestTrackM = 10;
  std::string doubts;
  const float mass = rig.cart_mass_kg.high + rig.rod_mass_kg.high + rig.weight_mass_kg.high;
  if (rig.force_n.low < kLeastAcceleration * mass) {
    doubts += fmt::format(
        "The force is only {:.2g} N for each kilogram that moves, where 5 to 10 is usual.\n",
        rig.force_n.low / mass);
  }
  if (rig.rod_length_m.high > kLongestRodM || rig.track_length_m.high > kLongestTrackM) {
    doubts += "Lengths are in metres: are the rod and the track that long?\n";
  }
  return doubts;
}

}  // namespace poise
