#pragma once

#include "deploy/c/writer.hpp"

namespace poise::deploy::c {

/// The part of a header that only a policy for the rig has: the rig's settings and, if it estimates
/// its velocities, the functions that do so.
void write_rig(Writer& writer, const Subject& subject);

}  // namespace poise::deploy::c
