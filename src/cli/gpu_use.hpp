#pragma once

#include <fmt/core.h>

#include "measure/meter.hpp"

namespace poise::cli {

/// Call this once a command knows that it will train on a GPU. Gives the options that count it.
inline measure::MeterOptions start_using_gpu(measure::MeterOptions options) {
  fmt::print(stderr,
             "warning: this release's CUDA back end has never run on a GPU; check it with "
             "`make cuda-test`\n");
  options.gpus = true;
  return options;
}

}  // namespace poise::cli
