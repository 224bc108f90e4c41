#pragma once

#include <span>
#include <string_view>

#include "train/assignments.hpp"
#include "train/config.hpp"

namespace poise {

/// What a learner starts from on a task, before any preset, file or flag.
Assignments tuned_defaults(const Config& named);

std::span<const std::string_view> preset_names();

/// Throws InputError for an unknown name.
Assignments preset(std::string_view name);

}  // namespace poise
