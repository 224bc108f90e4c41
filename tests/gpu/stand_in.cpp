#include "host_device.hpp"

namespace poise::gpu {

/// Its memory holds only a few agents, so that a small sweep takes several waves.
Device* poise_open_device(std::string& /*problem*/) {
  return new HostDevice({}, {.name = "stand-in",
                             .multiprocessors = 2,
                             .shared_bytes = 48 << 10,
                             .memory_bytes = 4'000'000,
                             .job_ticks = 100});
}

}  // namespace poise::gpu
