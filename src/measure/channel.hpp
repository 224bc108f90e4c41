#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poise::measure {

/// A reading that is missing.
inline constexpr double kNoReading = std::numeric_limits<double>::quiet_NaN();

/// What is measured, in W, V, A, °C, %, MiB and %.
enum class Kind : std::uint8_t {
  kPower,
  kVoltage,
  kCurrent,
  kTemperature,
  kLoad,
  kMemory,
  kMemoryShare
};

/// What a power channel covers, which decides what it may be added to. In order of preference.
enum class Role : std::uint8_t {
  kInput,      ///< All that a board or device draws.
  kBoardPart,  ///< One of a board's rails that do not overlap.
  kProcessor,  ///< A CPU package or its DRAM.
  kPlatform,   ///< RAPL's psys: contains the package, but by no fixed rule.
  kBattery,    ///< The whole machine, while it discharges.
  kGpu,        ///< A discrete GPU; adds to processors.
  kUnknown,    ///< Wired in a way that we cannot know.
  kInside,     ///< Part of another channel.
};

/// What a power channel's readings are.
enum class Method : std::uint8_t {
  kSampled,     ///< The value at that moment.
  kCounter,     ///< A running total of joules.
  kMeanOfStep,  ///< The mean since the reading before.
};

struct Channel {
  Kind kind;
  std::string name;
  Role role = Role::kUnknown;
  Method method = Method::kSampled;
  double period_s = 0;  ///< How often the value changes, where that is known.
  double wrap_j = 0;    ///< A counter's range, where that is known.

  /// Its name in telemetry and JSON, such as "power.VDD_IN_w".
  [[nodiscard]] std::string key() const;
};

/// The channel, if any, whose key() this is.
std::optional<Channel> channel_from_key(std::string_view key);

/// A power channel whose role follows from its name, as on the Jetson boards.
Channel named_rail(std::string_view name);

/// Whether a thermal zone is a real one: the Jetsons' PMIC zone is a constant.
bool is_real_zone(std::string_view name);

/// A zone whose block is powered off reads -256.
inline double real_temperature(double celsius) { return celsius > -200 ? celsius : kNoReading; }

/// Makes names safe to print and store, and distinct.
void tidy_names(std::span<Channel> channels);

/// The power channels that add up to the figure, none overlapping another.
struct Total {
  std::vector<std::size_t> channels;
  std::string scope;  ///< What they cover, or, if there are none, why.
};

/// The channels named in `rails` (InputError if unknown or overlapping), or else the best there
/// are.
Total choose_total(std::span<const Channel> channels, std::span<const std::string> rails);

/// The same for all scopes whose figures compare, such as a board's input and a meter before it.
std::string coverage_of(std::string_view scope);

}  // namespace poise::measure
