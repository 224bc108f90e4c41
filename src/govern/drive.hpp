#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "govern/system.hpp"

namespace poise::govern {

/// A disk's power conditions, from the shallowest. It leaves each by itself when a request comes.
enum class Depth : std::uint8_t { kActive, kIdleA, kIdleB, kIdleC, kStandbyY, kStandby };

/// For a sleep state of a data sheet: idle_a, idle_b, idle_c and standby_y by name, else standby.
Depth depth_named(std::string_view state);

/// Speaks ATA (through SAT's pass-through) or SCSI to a disk. Failures throw std::runtime_error.
class Drive {
 public:
  Drive(System& system, std::string disk, bool ata)
      : system_(system), disk_(std::move(disk)), ata_(ata) {}

  /// Empty if the disk or its bridge does not say. Asking wakes no disk.
  [[nodiscard]] std::optional<Depth> depth() const;
  /// Asking may wake a disk that is deeper than kIdleA.
  [[nodiscard]] bool is_testing_itself() const;
  void enter(Depth depth) const;

 private:
  struct Sense;
  /// `data` takes what the command reads.
  Sense send(std::span<const std::uint8_t> command, std::span<std::uint8_t> data = {}) const;

  System& system_;
  std::string disk_;
  bool ata_;
};

}  // namespace poise::govern
