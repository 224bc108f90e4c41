#pragma once

#include <string>

#include "poise/env/rig_settings.hpp"

namespace poise {

/// The rig in one line, with any default that its user left in.
std::string rig_text(const RigSettings& rig);

/// A line for each figure that suggests a wrong unit or a rig that nothing could balance.
std::string doubts_about(const RigSettings& rig);

}  // namespace poise
