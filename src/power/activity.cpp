#include "power/activity.hpp"

#include <unistd.h>

#include <charconv>
#include <stdexcept>

#include "support/error.hpp"

namespace poise::power {
namespace {

/// The numbers in a sysfs file. Older kernels have fewer, and the rest stay 0.
struct CounterFields {
  std::array<std::uint64_t, 17> values{};
  std::size_t count = 0;

  explicit CounterFields(std::FILE* file) {
    std::array<char, 512> text{};
    const ssize_t size = pread(fileno(file), text.data(), text.size(), 0);
    const char* const end = text.data() + std::max<ssize_t>(size, 0);
    for (const char* at = text.data(); count < values.size(); ++count) {
      while (at < end && *at == ' ') ++at;
      const auto [next, error] = std::from_chars(at, end, values[count]);
      if (error != std::errc()) break;
      at = next;
    }
  }
};

}  // namespace

ActivityCounters::ActivityCounters(const std::string& device, const std::filesystem::path& sysfs) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const fs::path target =
      device.find('/') != std::string::npos ? fs::canonical(device, missing) : fs::path(device);
  name_ = target.filename().string();
  const fs::path block = sysfs / "class/block" / name_;
  const fs::path net = sysfs / "class/net" / name_ / "statistics";
  disk_ = fs::exists(block / "stat", missing);
  if (disk_) {
    // A partition's queue is its disk's.
    const fs::path disk = fs::exists(block / "partition") ? block / ".." : block;
    if (fs::exists(disk / "queue/iostats") &&
        read_file(disk / "queue/iostats", 1 << 16).starts_with('0')) {
      throw InputError("{} counts no requests, as its queue/iostats is 0", name_);
    }
    files_.push_back(open_input(block / "stat"));
  } else if (fs::exists(net, missing)) {
    files_.push_back(open_input(net / "rx_packets"));
    files_.push_back(open_input(net / "tx_packets"));
  } else {
    throw InputError("'{}' is no disk or network interface; lsblk and ip link list them", device);
  }
}

Activity ActivityCounters::read() const {
  const auto fields = [&](std::size_t file, std::size_t least) {
    const CounterFields found(files_[file].get());
    if (found.count < least) throw std::runtime_error(name_ + " has gone");
    return found.values;
  };
  if (!disk_) return {.completed = {fields(0, 1)[0], fields(1, 1)[0]}};
  const auto stat = fields(0, 11);
  return {.completed = {stat[0], stat[4], stat[11], stat[15]},
          .in_flight = stat[8] != 0,
          .sectors_read = stat[2]};
}

}  // namespace poise::power
