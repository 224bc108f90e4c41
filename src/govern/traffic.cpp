#include "govern/traffic.hpp"

#include <utility>

namespace poise::govern {
namespace {

/// Some kernels count SMART, temperature and power commands as reads. Those move one sector at
/// most, where a read through the page cache moves eight at least.
bool is_monitoring(const power::Activity& now, power::Activity before) {
  const auto reads = static_cast<std::uint32_t>(now.completed[0] - before.completed[0]);
  const auto sectors = static_cast<std::uint32_t>(now.sectors_read - before.sectors_read);
  before.completed[0] = now.completed[0];
  // Many of them are a program that reads the raw disk directly.
  constexpr std::uint32_t kMostQueries = 32;
  return !now.busy_since(before) && sectors <= reads && reads <= kMostQueries;
}

}  // namespace

Traffic::Traffic(const std::filesystem::path& root, const Hardware& hardware)
    : whole_{power::ActivityCounters(hardware.kernel, root / "sys")},
      disk_(hardware.disk),
      counts_commands_(hardware.sysfs / "queue/iostats_passthrough") {
  for (const std::string& name : hardware.partitions()) {
    partitions_.push_back({power::ActivityCounters(name, root / "sys")});
  }
}

bool Traffic::stirred(bool thorough) {
  const power::Activity before = std::exchange(whole_.last, whole_.counters.read());
  const bool changed = whole_.last.busy_since(before);
  bool busy = changed &&
              !(disk_ && is_monitoring(whole_.last, before) && attribute(counts_commands_) != "0");
  if (!changed && !thorough) return false;
  for (Source& partition : partitions_) {
    const power::Activity earlier = std::exchange(partition.last, partition.counters.read());
    busy = busy || partition.last.busy_since(earlier);
  }
  return busy;
}

}  // namespace poise::govern
