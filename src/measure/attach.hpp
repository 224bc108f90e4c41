#pragma once

#include <filesystem>

#include "measure/log.hpp"
#include "support/json.hpp"

namespace poise::measure {

/// Measures a finished run by the part of a log that was written while it ran, and gives its cost.
///
/// `run` is the folder of a run or sweep, its summary or cost file, or a file saved by `poise
/// measure --out`. Its cost becomes the log's, what the run measured itself moves to "own" within
/// that, and the log's samples are saved beside it. If the log does not cover the run, nothing is
/// changed.
Json attach_log(const std::filesystem::path& log, LogOptions options,
                const std::filesystem::path& run);

}  // namespace poise::measure
