#include "train/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "support/error.hpp"

namespace poise {

std::uint64_t memory_limit() {
  static const std::uint64_t kLimit = [] {
    const auto machine =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    std::uint64_t container = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> container;
    return container > 0 ? std::min(machine, container) : machine;
  }();
  return kLimit;
}

ArenaMemory::ArenaMemory(std::uint64_t bytes, std::string_view remedy) : bytes_(bytes) {
  constexpr double kGigabyte = 1e9;
  constexpr std::uint64_t kUncountable = std::uint64_t{1} << 61;
  if (bytes <= memory_limit()) memory_.reset(static_cast<std::byte*>(std::malloc(bytes)));
  if (bytes >= kUncountable) {
    throw InputError("a table of over 2^32 entries is too large for memory; {}", remedy);
  }
  if (!memory_) {
    throw InputError("cannot get the {:.3g} GB of memory that this needs (there are {:.3g} GB); {}",
                     static_cast<double>(bytes) / kGigabyte,
                     static_cast<double>(memory_limit()) / kGigabyte, remedy);
  }
  // A table is read all over, and small pages would each cost a miss in the address cache.
  constexpr std::uintptr_t kHugePage = 2 << 20;
  const std::uintptr_t lead = -reinterpret_cast<std::uintptr_t>(memory_.get()) % kHugePage;
  if (bytes >= lead + kHugePage) madvise(memory_.get() + lead, bytes - lead, MADV_HUGEPAGE);
  arena_ = Arena({memory_.get(), static_cast<std::size_t>(bytes)});
}

}  // namespace poise
