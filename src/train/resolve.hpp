#pragma once

#include "train/assignments.hpp"
#include "train/config.hpp"
#include "train/setting.hpp"

namespace poise {

/// The tuned defaults for the task and learner that `given` names, with `given` on top and every
/// derived value filled in. Throws InputError for a setting that is unknown, unfit or at odds with
/// another.
Config resolve(const Assignments& given);

/// `stored` settings with `changes`. If those change a rig's period, an episode keeps its seconds.
Config resolve_changed(const Assignments& stored, const Assignments& changes);

/// Throws InputError, with the file and line, for a key that is unknown or a value that is unfit.
void assign(const std::vector<Setting>& settings, const Assignments& assignments);

/// `given` alone, with no tuned default, nothing derived and no check of one against another.
Config assigned(const Assignments& given);

/// Whether `given` sets `key`.
bool sets(const Assignments& given, std::string_view key);

/// The keys whose values differ.
std::vector<std::string_view> differences(Config first, Config second);

}  // namespace poise
