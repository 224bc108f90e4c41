#include "govern/traffic.hpp"

#include <stdexcept>
#include <utility>

#include "support/error.hpp"

namespace poise::govern {
namespace {

/// Some kernels count SMART, temperature and power commands as reads. Those move one sector at
/// most, where a read through the page cache moves eight at least.
bool is_monitoring(const Activity& now, Activity before) {
  const auto reads = static_cast<std::uint32_t>(now.completed[0] - before.completed[0]);
  const auto sectors = static_cast<std::uint32_t>(now.sectors_read - before.sectors_read);
  before.completed[0] = now.completed[0];
  // Many of them are a program that reads the raw disk directly.
  constexpr std::uint32_t kMostQueries = 32;
  return !now.busy_since(before) && sectors <= reads && reads <= kMostQueries;
}

}  // namespace

Traffic::Traffic(const Hardware& hardware)
    : hardware_(hardware), whole_{ActivityCounters(hardware.sysfs, hardware.disk)} {
  hardware.require_accounting();
  if (!whole_.counters.read()) throw InputError("cannot read the counters of {}", hardware.kernel);
  add_new_partitions();
}

void Traffic::add_new_partitions() {
  for (const std::string& name : hardware_.partitions()) {
    if (partitions_.contains(name)) continue;
    partitions_.emplace(name, Source{ActivityCounters(hardware_.sysfs / name, true)});
  }
}

bool Traffic::stirred(bool thorough) {
  const std::optional<Activity> now = whole_.counters.read();
  if (!now) throw std::runtime_error(hardware_.kernel + " has gone");
  const Activity before = std::exchange(whole_.last, *now);
  const bool changed = now->busy_since(before);
  if (!changed && !thorough) return false;
  // That file holds 0 where the kernel says that it does not count commands.
  bool busy = changed && !(hardware_.disk && is_monitoring(*now, before) &&
                           attribute(hardware_.sysfs / "queue/iostats_passthrough") != "0");
  bool repartitioned = false;
  for (auto at = partitions_.begin(); at != partitions_.end();) {
    Source& partition = at->second;
    const std::optional<Activity> reading = partition.counters.read();
    if (reading) busy |= reading->busy_since(std::exchange(partition.last, *reading));
    repartitioned |= !reading;
    at = reading ? std::next(at) : partitions_.erase(at);
  }
  if (repartitioned || thorough) add_new_partitions();
  return busy;
}

}  // namespace poise::govern
