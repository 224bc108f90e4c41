#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

#include "poise/core/arena.hpp"

namespace poise {

/// The machine's memory, or the container's share of it.
std::uint64_t memory_limit();

/// Memory for an arena. Pages cost nothing until they are written.
class ArenaMemory {
 public:
  /// Throws InputError, ending in `remedy`, if the machine does not have that much.
  ArenaMemory(std::uint64_t bytes, std::string_view remedy);

  Arena& arena() { return arena_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::uint64_t bytes_;
  std::unique_ptr<std::byte, Free> memory_;
  Arena arena_;
};

}  // namespace poise
