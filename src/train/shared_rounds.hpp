#pragma once

#include <cstdint>

#include "train/tensor.hpp"
#include "train/validation.hpp"

namespace poise {

/// Gives the scores that `alone` would. Once a validation's rounds are full and long, it plays the
/// next few at once, up to episode `end`, each with its own copy of the network in `policy`.
RoundPlayer sharing_rounds(const Config& config, RoundPlayer alone, StateLister policy,
                           std::int64_t end, int threads);

}  // namespace poise
