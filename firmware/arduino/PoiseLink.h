// The serial protocol of `poise drive`, for a sketch. Unlike Poise.h, it needs only C++11.
#pragma once

#include "poise/link/device.hpp"
