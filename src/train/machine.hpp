#pragma once

#include "support/json.hpp"

namespace poise {

/// This Poise's version, the processor, its cores and memory, and the kernels that it would use.
Json describe_machine();

}  // namespace poise
