#pragma once

#include "drive/controllers.hpp"
#include "drive/drive_log.hpp"
#include "drive/live_rig.hpp"

namespace poise::drive {

/// The settings in the rig's model file. Throws InputError unless they are for `rig`.
Config model_config(const RigFile& rig);

/// Balances the pole once, for `seconds` or until something ends that. The motor is then off.
/// The summary's "outcome" is "held", "fell", "near_end", "interrupted" or "fault", and its
/// "cause" says what ended a drive that did not hold.
Json balance_once(LiveRig& rig, const Controller& controller, const Operator& person,
                  double seconds, LogWriter* log);

}  // namespace poise::drive
