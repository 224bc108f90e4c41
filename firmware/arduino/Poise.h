// Poise's core for a sketch.
#pragma once

#if __cplusplus <= 201703L
#error "Poise needs C++20: compile with -std=gnu++20"
#endif

// Arduino.h makes macros of these names, which Poise and the standard headers also use.
#pragma push_macro("abs")
#pragma push_macro("max")
#pragma push_macro("min")
#pragma push_macro("round")
#undef abs
#undef max
#undef min
#undef round

#include "poise/core/stored_policy.hpp"
#include "poise/env/episode.hpp"
#include "poise/env/rig.hpp"
#include "poise/learn/dqn.hpp"
#include "poise/learn/input_ranges.hpp"
#include "poise/learn/tabular.hpp"
#include "poise/power/learn.hpp"
#include "poise/power/manager.hpp"

#pragma pop_macro("abs")
#pragma pop_macro("max")
#pragma pop_macro("min")
#pragma pop_macro("round")
