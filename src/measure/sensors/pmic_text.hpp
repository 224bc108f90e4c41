#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "measure/channel.hpp"

/// The output of `vcgencmd pmic_read_adc` on a Raspberry Pi 5.
namespace poise::measure {

/// Power, voltage and current for each of the PMIC's twelve rails.
std::vector<Channel> pmic_channels();

/// A line such as "VDD_CORE_A current(7)=1.25A".
struct PmicReading {
  std::size_t channel;
  double value;
};
std::optional<PmicReading> parse_pmic_line(std::string_view line);

/// Sets each rail's power from its voltage and current.
void multiply_pmic_rails(std::span<double> values);

}  // namespace poise::measure
