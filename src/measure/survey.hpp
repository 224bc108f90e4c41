#pragma once

#include <string>

#include "support/json.hpp"

namespace poise::measure {

/// Every sensor with a present reading, what energy would cover, and what stands in its way.
Json sensors_json();

/// That, as the sensor section of `poise info`.
std::string sensors_text(const Json& sensors);

}  // namespace poise::measure
