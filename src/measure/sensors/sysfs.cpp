#include "measure/sensors/sysfs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <memory>
#include <utility>

#include "tabular/number.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

class FileSensor : public Sensor {
 public:
  FileSensor(Channel channel, Attribute file, double scale)
      : file_(std::move(file)), scale_(scale) {
    may_block = channel.method != Method::kCounter;  // Those are CPU registers.
    channels = {std::move(channel)};
  }

  void read(std::span<double> values) override {
    const double value = file_.number() * scale_;
    values[0] = channels[0].kind == Kind::kTemperature ? real_temperature(value) : value;
  }

 private:
  Attribute file_;
  double scale_;
};

class RailSensor : public Sensor {
 public:
  RailSensor(const Channel& rail, Attribute millivolts, Attribute milliamps, Attribute power,
             double watts_per_unit)
      : millivolts_(std::move(millivolts)),
        milliamps_(std::move(milliamps)),
        power_(std::move(power)),
        watts_per_unit_(watts_per_unit) {
    channels = {rail, {Kind::kVoltage, rail.name}, {Kind::kCurrent, rail.name}};
  }

  void read(std::span<double> values) override {
    values[1] = millivolts_.number() / 1000;
    values[2] = milliamps_.number() / 1000;
    values[0] = power_.is_open() ? power_.number() * watts_per_unit_ : values[1] * values[2];
  }

 private:
  Attribute millivolts_;
  Attribute milliamps_;
  Attribute power_;
  double watts_per_unit_;
};

}  // namespace

Attribute::Attribute(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), error_(errno) {}

Attribute::Attribute(Attribute&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), error_(other.error_) {}

Attribute::~Attribute() {
  if (is_open()) close(descriptor_);
}

bool Attribute::is_forbidden() const { return !is_open() && (error_ == EACCES || error_ == EPERM); }

std::string_view Attribute::read(std::span<char> buffer) const {
  const ssize_t size = is_open() ? pread(descriptor_, buffer.data(), buffer.size(), 0) : 0;
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

std::string Attribute::text() const {
  std::array<char, 128> buffer;
  const std::string_view all = read(buffer);
  return std::string(
      tabular::trimmed(all.substr(0, all.find_first_of(std::string_view("\n\0", 2)))));
}

double Attribute::number() const {
  std::array<char, 32> buffer;
  return number_after(read(buffer), "");
}

double number_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == text.npos) return kNoReading;
  text = tabular::trimmed(text.substr(at + label.size()));
  return tabular::consume_number(text).value_or(kNoReading);
}

std::vector<std::filesystem::path> entries(const std::filesystem::path& folder,
                                           std::string_view prefix) {
  std::vector<std::filesystem::path> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().filename().native().starts_with(prefix)) found.push_back(entry->path());
  }
  std::ranges::sort(found, {}, [](const std::filesystem::path& path) {
    return std::pair<std::size_t, std::string_view>(path.native().size(), path.native());
  });
  return found;
}

Attribute open_power_file(Machine& machine, const std::filesystem::path& path) {
  Attribute file(path);
  if (file.is_forbidden()) {
    const std::filesystem::path folder = path.parent_path();
    const std::filesystem::path files =
        path.filename() == "energy_uj" ? folder.parent_path() / "*/energy_uj" : folder / "*_*";
    machine.add_problem(fmt::format(
        "only root may read a power sensor; to allow it until the next boot: sudo chmod a+r {}",
        files.string()));
  }
  return file;
}

void add_file_sensor(Machine& machine, Channel channel, Attribute file, double scale) {
  if (file.is_open())
    machine.sensors.push_back(
        std::make_shared<FileSensor>(std::move(channel), std::move(file), scale));
}

void add_rail_sensor(Machine& machine, const Channel& rail, Attribute millivolts,
                     Attribute milliamps, Attribute power, double watts_per_unit) {
  if (!power.is_open() && !(millivolts.is_open() && milliamps.is_open())) return;
  machine.sensors.push_back(std::make_shared<RailSensor>(
      rail, std::move(millivolts), std::move(milliamps), std::move(power), watts_per_unit));
}

}  // namespace poise::measure
