#pragma once

#include "train/assignments.hpp"
#include "train/config.hpp"

namespace poise {

/// The tuned defaults for the task and learner that `given` names, with `given` on top and every
/// derived value filled in. Throws InputError for a setting that is unknown, unfit or at odds with
/// another.
Config resolve(const Assignments& given);

/// Whether `given` sets `key`.
bool sets(const Assignments& given, std::string_view key);

/// The keys whose values differ.
std::vector<std::string_view> differences(Config first, Config second);

}  // namespace poise
