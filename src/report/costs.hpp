#pragma once

#include <span>

#include "report/page.hpp"
#include "report/records.hpp"

namespace poise::report {

/// Load, memory, temperature and power over time: every channel of one sitting, or the totals of a
/// few together.
void add_telemetry(Page& page, std::span<const Sitting> sittings);

/// The study's tables, with a row for each sitting, and warnings about figures that do not compare.
void add_cost_tables(Page& page, std::span<const Sitting> sittings);

}  // namespace poise::report
