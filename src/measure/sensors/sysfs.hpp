#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "measure/sensor.hpp"

namespace poise::measure {

/// A small kernel file, kept open so that each reading is one system call.
class Attribute {
 public:
  explicit Attribute(const std::filesystem::path& path);
  Attribute(Attribute&& other) noexcept;
  Attribute& operator=(Attribute&&) = delete;
  ~Attribute();

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  /// It exists, but not for this user.
  [[nodiscard]] bool is_forbidden() const;

  /// As much as fits in `buffer`; empty if the read fails.
  [[nodiscard]] std::string_view read(std::span<char> buffer) const;
  /// The first line.
  [[nodiscard]] std::string text() const;
  /// The number with which it begins, or kNoReading.
  [[nodiscard]] double number() const;

 private:
  int descriptor_;
  int error_;
};

/// The number that follows the first `label` in `text`, or kNoReading.
double number_after(std::string_view text, std::string_view label);

/// The entries of `folder` that start with `prefix`, with 2 before 10. None if it cannot be listed.
std::vector<std::filesystem::path> entries(const std::filesystem::path& folder,
                                           std::string_view prefix = "");

/// Opens a power sensor's file; if only root may, tells the machine how to mend that.
Attribute open_power_file(Machine& machine, const std::filesystem::path& path);

/// Adds a sensor that is one file's number times `scale`, if the file is open.
void add_file_sensor(Machine& machine, Channel channel, Attribute file, double scale);

/// Adds a rail from its files of mV and mA and, if that one is open, of power.
void add_rail_sensor(Machine& machine, const Channel& rail, Attribute millivolts,
                     Attribute milliamps, Attribute power, double watts_per_unit);

}  // namespace poise::measure
