#pragma once

#include <string>

#include "drive/identify.hpp"
#include "drive/rig_file.hpp"

namespace poise::drive {

/// The rig's model file, with the fitted values in place of its own.
std::string fitted_model_text(const RigFile& rig, const RigSettings& fitted);

struct FitReport {
  Identification found;
  /// On a log that the fit never saw.
  Prediction before;
  Prediction after;

  [[nodiscard]] Json json() const;
  [[nodiscard]] std::string text() const;
};

}  // namespace poise::drive
