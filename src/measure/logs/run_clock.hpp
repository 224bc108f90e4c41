#pragma once

#include <string>

#include "measure/log.hpp"
#include "measure/logs/log_source.hpp"

/// Where a run lies in a log, by the clocks of the two.
namespace poise::measure {

/// How long after the log's first row, which must be the current one, the run began. `start`, if
/// not empty, is when the user says that row was taken.
double run_offset_s(const RunTime& run, const LogSource& log, const std::string& start);

/// For a log of `length_s` that does not cover the run at `offset_s`: the times of both, and the
/// remedy. It continues a sentence that begins with the log's name.
std::string how_it_misses(const RunTime& run, double offset_s, double length_s, bool dated);

}  // namespace poise::measure
