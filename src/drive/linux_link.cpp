#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <thread>

#include "drive/supervisor.hpp"

namespace poise::drive {
namespace {

using std::filesystem::exists;
using Path = std::filesystem::path;

std::optional<std::int64_t> whole_number_in(const Descriptor& file) {
  std::array<char, 32> text;
  const ssize_t size = pread(*file, text.data(), text.size(), 0);
  std::int64_t number = 0;
  if (size <= 0 || std::from_chars(text.data(), text.data() + size, number).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

template <class Value>
bool put_value(const Descriptor& file, const Value& value) {
  std::array<char, 48> text;
  const auto size = static_cast<ssize_t>(fmt::format_to(text.data(), "{}\n", value) - text.data());
  return pwrite(*file, text.data(), size, 0) == size;
}

template <class Value>
void set_attribute(const Path& path, const Value& value) {
  if (!put_value(Descriptor(path, O_WRONLY), value)) {
    throw InputError("cannot write {} to {}: {}", value, path.string(), std::strerror(errno));
  }
}

/// Has the kernel make `pwmK` or `gpioK`, and waits for udev to let us write its `attribute`.
void export_folder(const Path& folder, std::string_view prefix, const char* attribute) {
  const std::string name = folder.filename();
  if (exists(folder)) return;
  if (!name.starts_with(prefix)) throw InputError("there is no {}", folder.string());
  set_attribute(folder.parent_path() / "export", name.substr(prefix.size(), 9));
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(5);
  while (access((folder / attribute).c_str(), W_OK) != 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// An IIO channel, or a counter whose wrapping it undoes.
class SensorInput {
 public:
  explicit SensorInput(const SensorWiring& wiring)
      : path_(wiring.iio.empty() ? wiring.counter / "count" : wiring.iio), file_(path_, O_RDONLY) {
    wiring.iio.empty() ? set_up_counter(wiring.counter) : set_up_channel(wiring);
  }

  [[nodiscard]] bool incremental() const { return modulus_ > 0; }

  double read() {
    const std::optional<std::int64_t> number = whole_number_in(file_);
    if (!number) throw Fault(fmt::format("a reading was lost: {} gave no number", path_.string()));
    const auto count = static_cast<double>(*number);
    if (!incremental()) return count;
    return total_ += std::remainder(count - total_, modulus_);
  }

 private:
  /// An attribute is the channel's own, or else shared by its type or by the device.
  static Path attribute_of(const Path& raw, const std::string& name) {
    const std::string file = raw.filename();
    const std::string channel = file.substr(0, file.rfind('_'));
    const std::string type = channel.substr(0, channel.find_first_of("0123456789"));
    for (const std::string& prefix : {channel + '_', type + '_'}) {
      if (exists(raw.parent_path() / (prefix + name))) return raw.parent_path() / (prefix + name);
    }
    return raw.parent_path() / name;
  }

  static void set_up_channel(const SensorWiring& wiring) {
    if (wiring.iio_scale > 0) set_attribute(attribute_of(wiring.iio, "scale"), wiring.iio_scale);
    if (wiring.sampling_hz > 0) {
      set_attribute(attribute_of(wiring.iio, "sampling_frequency"), wiring.sampling_hz);
    }
  }

  void set_up_counter(const Path& folder) {
    const auto attribute = [&](const char* name) -> std::optional<std::int64_t> {
      if (!exists(folder / name)) return std::nullopt;
      return whole_number_in(Descriptor(folder / name, O_RDONLY));
    };
    // TI's eQEP starts with a ceiling of 0, under which it counts nothing.
    if (attribute("ceiling") == 0) set_attribute(folder / "ceiling", UINT32_MAX);
    set_attribute(folder / "function", "quadrature x4");
    if (exists(folder / "enable")) set_attribute(folder / "enable", 1);
    modulus_ = static_cast<double>(attribute("ceiling").value_or(UINT32_MAX)) -
               static_cast<double>(attribute("floor").value_or(0)) + 1;
  }

  Path path_;
  Descriptor file_;
  double modulus_ = 0;
  double total_ = 0;
};

/// It stays enabled at a duty of 0 afterwards, since a disabled pin's level depends on the chip.
class PwmOutput {
 public:
  PwmOutput(const Path& channel, int hertz)
      : path_(channel / "duty_cycle"), period_ns_(std::llround(1e9 / hertz)) {
    export_folder(channel, "pwm", "duty_cycle");
    file_ = Descriptor(path_, O_RDWR);
    file_.claim(channel);
    // The kernel refuses any write that leaves the period 0 or below the duty.
    if (whole_number_in(file_) != 0) set_attribute(path_, 0);
    set_attribute(channel / "period", period_ns_);
    if (is_inverted(channel / "polarity")) {
      set_attribute(channel / "enable", 0);
      set_attribute(channel / "polarity", "normal");
    }
    set_attribute(channel / "enable", 1);
  }

  [[nodiscard]] int descriptor() const { return *file_; }

  void write(float duty) const {
    if (put_value(file_, std::llround(double{duty} * static_cast<double>(period_ns_)))) return;
    throw Fault(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }

  void stop() const noexcept { std::ignore = pwrite(*file_, "0\n", 2, 0); }

 private:
  /// Inverted, a duty of 0 would be full power.
  static bool is_inverted(const Path& polarity) {
    char first = 0;
    return exists(polarity) && pread(*Descriptor(polarity, O_RDONLY), &first, 1, 0) == 1 &&
           first == 'i';
  }

  Path path_;
  std::int64_t period_ns_;
  Descriptor file_;
};

class LinuxLink final : public Link {
 public:
  LinuxLink(const RigFile& rig, LinkTiming timing)
      : forward_(rig.motor.pwm, rig.motor.pwm_hz), angle_(rig.angle), position_(rig.position) {
    std::vector<int> duty_files = {forward_.descriptor()};
    if (rig.motor.direction.empty()) {
      duty_files.push_back(reverse_.emplace(rig.motor.reverse_pwm, rig.motor.pwm_hz).descriptor());
    } else {
      export_folder(rig.motor.direction, "gpio", "direction");
      set_attribute(rig.motor.direction / "direction", "low");
      direction_ = Descriptor(rig.motor.direction / "value", O_WRONLY);
    }
    supervisor_.emplace(duty_files, timing.timeout_s);
  }

  ~LinuxLink() override { stop(); }

  Counts read(Cue /*cue*/, Clock::time_point deadline) override {
    supervisor_->check();
    const Clock::time_point start = Clock::now();
    // The angle changes faster, so it is read last.
    const double position = position_.read();
    const double angle = angle_.read();
    if (Clock::now() > deadline) {
      throw Fault(fmt::format("a reading was stale: it came late, and the sensors took {:.1f} ms",
                              1e3 * seconds_in(Clock::now() - start)));
    }
    return {angle, position};
  }

  void write(float duty) override {
    supervisor_->check();
    if (duty != 0) supervisor_->feed();
    const bool backwards = duty < 0;
    if (duty == 0 || backwards != backwards_) output().write(0);
    if (duty == 0) return supervisor_->stand_by();
    if (backwards != std::exchange(backwards_, backwards) && !reverse_ &&
        !put_value(direction_, backwards ? 1 : 0)) {
      throw Fault(fmt::format("cannot write the direction line: {}", std::strerror(errno)));
    }
    output().write(std::abs(duty));
  }

  void stop() noexcept override {
    forward_.stop();
    if (reverse_) reverse_->stop();
    supervisor_->stand_by();
  }

  [[nodiscard]] std::uint8_t traits() const override {
    return static_cast<std::uint8_t>((angle_.incremental() ? serial::kIncrementalAngle : 0) |
                                     (position_.incremental() ? serial::kIncrementalPosition : 0));
  }

 private:
  [[nodiscard]] const PwmOutput& output() const {
    return backwards_ && reverse_ ? *reverse_ : forward_;
  }

  PwmOutput forward_;
  std::optional<PwmOutput> reverse_;
  Descriptor direction_;
  bool backwards_ = false;
  SensorInput angle_;
  SensorInput position_;
  std::optional<Supervisor> supervisor_;
};

}  // namespace

std::unique_ptr<Link> open_linux_link(const RigFile& rig, LinkTiming timing) {
  return std::make_unique<LinuxLink>(rig, timing);
}

}  // namespace poise::drive
