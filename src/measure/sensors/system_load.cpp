#include <array>
#include <memory>

#include "measure/sensors/finders.hpp"
#include "measure/sensors/sysfs.hpp"
#include "tabular/number.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

class SystemLoad : public Sensor {
 public:
  explicit SystemLoad(const std::filesystem::path& proc)
      : stat_(proc / "stat"), meminfo_(proc / "meminfo") {
    channels = {{Kind::kLoad, "all_cores"}, {Kind::kMemory, "system"}};
    may_block = false;
  }

  [[nodiscard]] bool exists() const { return stat_.is_open(); }

  void restart() override { total_ = kNoReading; }

  void read(std::span<double> values) override {
    std::array<char, 256> buffer;
    values[0] = busy_percent(stat_.read(buffer));
    const std::string_view kibibytes = meminfo_.read(buffer);
    values[1] =
        (number_after(kibibytes, "MemTotal:") - number_after(kibibytes, "MemAvailable:")) / 1024;
  }

 private:
  /// "cpu user nice system idle iowait irq softirq steal", in ticks of 10 ms.
  double busy_percent(std::string_view line) {
    constexpr double kLeastTicks = 5;
    tabular::consume(line, "cpu");
    double total = 0;
    double idle = 0;
    for (int field = 0; field < 8; ++field) {
      line = tabular::trimmed(line);
      const double ticks = tabular::consume_number(line).value_or(0);
      total += ticks;
      idle += field == 3 || field == 4 ? ticks : 0;
    }
    if (total - total_ < kLeastTicks) return kNoReading;
    const double percent = 100 * (1 - (idle - idle_) / (total - total_));
    total_ = total;
    idle_ = idle;
    return percent;
  }

  Attribute stat_;
  Attribute meminfo_;
  double total_ = kNoReading;
  double idle_ = 0;
};

}  // namespace

void find_system_load(Machine& machine) {
  auto load = std::make_shared<SystemLoad>(machine.root / "proc");
  if (load->exists()) machine.sensors.push_back(std::move(load));
}

}  // namespace poise::measure
