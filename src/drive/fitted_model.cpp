#include "drive/fitted_model.hpp"

#include <fmt/core.h>

#include <cmath>

#include "drive/drive.hpp"
#include "support/text_table.hpp"
#include "train/resolve.hpp"
#include "train/settings.hpp"

namespace poise::drive {
namespace {

/// Three standard errors are within 10% of the value.
bool well_determined(const Estimate& estimate) {
  return 30 * estimate.error <= std::abs(estimate.value);
}

}  // namespace

std::string fitted_model_text(const RigFile& rig, const RigSettings& fitted) {
  Config config = model_config(rig);
  Assignments kept = rig.model_settings();
  for (const auto& [name, member] : {std::pair("cart_mass_kg", &RigSettings::cart_mass_kg),
                                     {"rod_mass_kg", &RigSettings::rod_mass_kg},
                                     {"rod_length_m", &RigSettings::rod_length_m},
                                     {"weight_mass_kg", &RigSettings::weight_mass_kg},
                                     {"weight_position", &RigSettings::weight_position},
                                     {"force_n", &RigSettings::force_n},
                                     {"delay_s", &RigSettings::delay_s},
                                     {"cart_friction_n", &RigSettings::cart_friction_n},
                                     {"cart_damping_n_s_m", &RigSettings::cart_damping_n_s_m},
                                     {"pivot_damping_n_m_s", &RigSettings::pivot_damping_n_m_s},
                                     {"angle_noise_rad", &RigSettings::angle_noise_rad},
                                     {"position_noise_m", &RigSettings::position_noise_m}}) {
    config.rig.*member = std::stof(fmt::format("{:.4g}", (fitted.*member).low));
    kept.push_back({fmt::format("rig.{}", name)});
  }
  // Only these, so that a preset still decides the rest.
  std::string text = fmt::format("format = {}\nenv = \"rig\"\n", kConfigFormat);
  for (const Setting& entry : settings_of(config)) {
    if (entry.key == "env" || !sets(kept, entry.key)) continue;
    text += entry.explained(entry.key);
  }
  return text;
}

Json FitReport::json() const {
  Json estimates = Json::object();
  for (const Estimate& estimate : found.estimates) {
    estimates[std::string(estimate.name)] = {{"before", estimate.before},
                                             {"value", estimate.value},
                                             {"error", estimate.error},
                                             {"well_determined", well_determined(estimate)}};
  }
  const auto errors = [](const Prediction& prediction) {
    return Json{{"angle_rad", prediction.angle_rad}, {"position_m", prediction.position_m}};
  };
  return {{"estimates", estimates},
          {"angle_noise_rad", found.fitted.angle_noise_rad.low},
          {"position_noise_m", found.fitted.position_noise_m.low},
          {"prediction",
           {{"horizon_s", after.horizon_s}, {"before", errors(before)}, {"after", errors(after)}}}};
}

std::string FitReport::text() const {
  TextTable table = {{"", "model", "fitted", "error", ""}};
  for (const Estimate& estimate : found.estimates) {
    table.push_back({std::string(estimate.name), fmt::format("{:.4g}", estimate.before),
                     fmt::format("{:.4g}", estimate.value),
                     estimate.error == 0 ? "given" : fmt::format("{:.2g}", estimate.error),
                     well_determined(estimate) ? "" : "rough"});
  }
  return aligned_text(table) +
         "Motion shows only the ratios of forces to masses, so each error assumes that the given "
         "value is exact.\nThe force is only as true as the masses that the motor was calibrated "
         "with.\n" +
         fmt::format(
             "On the held-out log, {:.2f} s ahead from the commands alone, the fit is off by "
             "{:.4f} rad and {:.2f} mm.\nThe model was off by {:.4f} rad and {:.2f} mm.\n",
             after.horizon_s, after.angle_rad, 1e3 * after.position_m, before.angle_rad,
             1e3 * before.position_m);
}

}  // namespace poise::drive
