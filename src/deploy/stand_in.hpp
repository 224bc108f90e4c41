#pragma once

#include <memory>

#include "train/external.hpp"
#include "train/policy_file.hpp"

namespace poise::deploy {

/// Takes the place of an environment that is not at hand. Each observation is drawn evenly from
/// the policy's ranges or states, and an action earns 1 if it is the original's. So a policy's
/// return for each step is the share of those inputs on which it agrees with the original.
std::shared_ptr<External> make_stand_in(const Config& config, const PolicyFile& original);

}  // namespace poise::deploy
