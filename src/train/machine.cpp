#include "train/machine.hpp"

#include <sys/utsname.h>

#include <fstream>

#include "kernels/kernels.hpp"
#include "kernels/team.hpp"
#include "train/memory.hpp"

namespace poise {
namespace {

/// Arm boards name themselves in the device tree; their /proc/cpuinfo often names nothing.
std::optional<std::string> processor_name() {
  std::string line;
  if (std::getline(std::ifstream("/sys/firmware/devicetree/base/model"), line, '\0')) return line;
  for (std::ifstream cpus("/proc/cpuinfo"); std::getline(cpus, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  }
  return std::nullopt;
}

}  // namespace

Json describe_machine() {
  utsname system{};
  uname(&system);
  return {{"poise", POISE_VERSION},         {"processor", or_null(processor_name())},
          {"architecture", system.machine}, {"cores", available_cores()},
          {"memory_bytes", memory_limit()}, {"simd", best_kernels().name}};
}

}  // namespace poise
