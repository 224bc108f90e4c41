#include "govern/activity.hpp"

#include <charconv>

namespace poise::govern {
namespace {

/// The numbers in a sysfs file. Older kernels have fewer, and the rest stay 0.
struct CounterFields {
  std::array<std::uint64_t, 17> values{};
  std::size_t count = 0;

  explicit CounterFields(const measure::Attribute& file) {
    std::array<char, 512> buffer;
    const std::string_view text = file.read(buffer);
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); count < values.size(); ++count) {
      while (at < end && *at == ' ') ++at;
      const auto [next, error] = std::from_chars(at, end, values[count]);
      if (error != std::errc()) break;
      at = next;
    }
  }
};

}  // namespace

ActivityCounters::ActivityCounters(const std::filesystem::path& folder, bool disk) : disk_(disk) {
  files_.emplace_back(folder / (disk ? "stat" : "statistics/rx_packets"));
  if (!disk) files_.emplace_back(folder / "statistics/tx_packets");
}

std::optional<Activity> ActivityCounters::read() const {
  const CounterFields first(files_[0]);
  if (!disk_) {
    const CounterFields sent(files_[1]);
    if (first.count == 0 || sent.count == 0) return std::nullopt;
    return Activity{.completed = {first.values[0], sent.values[0]}};
  }
  if (first.count < 11) return std::nullopt;
  const auto& stat = first.values;
  return Activity{.completed = {stat[0], stat[4], stat[11], stat[15]},
                  .in_flight = stat[8] != 0,
                  .sectors_read = stat[2]};
}

}  // namespace poise::govern
