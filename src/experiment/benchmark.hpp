#pragma once

#include <cstdint>

#include "support/json.hpp"
#include "train/config.hpp"

namespace poise {

/// The fused multiply-add peak of one core, in operations a second; NaN if it has no vectors.
double measure_peak_flops();

/// Times `steps` whole training steps from a fresh start (acting, the environment and learning),
/// then single decisions and evaluation with the policy that results. Each is the best of three.
Json benchmark(const Config& config, std::int64_t steps, int max_threads, double peak_flops);

}  // namespace poise
