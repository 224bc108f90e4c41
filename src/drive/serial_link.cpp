#include <fmt/core.h>
#include <termios.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "drive/descriptor.hpp"

namespace poise::drive {
namespace {

using serial::Decoder;
using serial::Kind;
using serial::Message;

speed_t speed_for(int baud) {
  constexpr std::array<std::pair<int, speed_t>, 12> kSpeeds = {{{9600, B9600},
                                                                {19'200, B19200},
                                                                {38'400, B38400},
                                                                {57'600, B57600},
                                                                {115'200, B115200},
                                                                {230'400, B230400},
                                                                {460'800, B460800},
                                                                {500'000, B500000},
                                                                {921'600, B921600},
                                                                {1'000'000, B1000000},
                                                                {2'000'000, B2000000},
                                                                {4'000'000, B4000000}}};
  for (const auto& [rate, speed] : kSpeeds) {
    if (rate == baud) return speed;
  }
  throw InputError("serial.baud is {}, which is not a standard rate such as 115200", baud);
}

class SerialLink final : public Link {
 public:
  SerialLink(const RigFile& rig, LinkTiming timing)
      : name_(rig.port.string()), timing_(timing), port_(rig.port, O_RDWR | O_NONBLOCK) {
    port_.claim(rig.port);
    termios mode{};
    if (tcgetattr(*port_, &mode) != 0) throw InputError("{} is not a serial port", name_);
    cfmakeraw(&mode);
    mode.c_cflag = (mode.c_cflag | CLOCAL | CREAD) & ~(CRTSCTS | CSTOPB);
    mode.c_iflag &= ~IXOFF;
    cfsetspeed(&mode, speed_for(rig.baud));
    if (tcsetattr(*port_, TCSANOW, &mode) != 0) {
      throw InputError("cannot set up {}: {}", name_, std::strerror(errno));
    }
    tcflush(*port_, TCIFLUSH);
    greet();
  }

  ~SerialLink() override { stop(); }

  Counts read(Cue cue, Clock::time_point deadline) override {
    send({Kind::kPoll, ++sequence_, {static_cast<std::int32_t>(cue)}});
    const std::optional<Message> reading = receive(Kind::kReading, deadline);
    if (!reading) throw Fault(fmt::format("a reading was lost: {} did not answer in time", name_));
    const auto [micros, angle, position, status] = reading->words;
    if ((status & serial::kSensorFailed) != 0) throw Fault("the board says that a sensor failed");
    if ((status & serial::kDisarmed) != 0) {
      throw Fault("the board stopped the motor: a command came late, or the board restarted");
    }
    if (micros == std::exchange(last_micros_, micros)) {
      throw Fault("a reading was stale: the board's clock has not moved since the last");
    }
    return {static_cast<double>(angle), static_cast<double>(position)};
  }

  void write(float duty) override {
    send({Kind::kCommand,
          sequence_,
          {static_cast<std::int32_t>(std::lround(duty * serial::kFullDuty))}});
  }

  void stop() noexcept override {
    end_any_frame();
    put(serial::encode({Kind::kCommand, sequence_, {0}}));
  }

  [[nodiscard]] std::uint8_t traits() const override { return traits_; }

 private:
  /// Opening its port resets many an Arduino, which then hears nothing for two seconds.
  void greet() {
    constexpr int kAttempts = 20;
    constexpr double kAttemptSeconds = 0.25;
    const auto micros = [](double seconds) { return static_cast<int>(std::lround(seconds * 1e6)); };
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      end_any_frame();
      send({Kind::kHello, sequence_, {micros(timing_.period_s), micros(timing_.timeout_s)}});
      if (const auto welcome =
              receive(Kind::kWelcome, Clock::now() + duration_of(kAttemptSeconds))) {
        traits_ = static_cast<std::uint8_t>(welcome->words[0]);
        return;
      }
    }
    throw InputError("nothing on {} speaks Poise's protocol; check the firmware and serial.baud",
                     name_);
  }

  bool put(const serial::Frame& frame) const {
    return ::write(*port_, frame.bytes, frame.size) == frame.size;
  }

  void end_any_frame() const { put({{0}, 1}); }

  void send(const Message& message) const {
    if (!put(serial::encode(message))) throw Fault(fmt::format("{} was disconnected", name_));
  }

  /// The reply to the latest request. Before the welcome, damaged bytes are a boot loader's.
  std::optional<Message> receive(Kind kind, Clock::time_point deadline) {
    std::optional<Message> reply;
    while (!reply && port_.wait(deadline) != 0) {
      std::array<std::uint8_t, 256> bytes;
      const ssize_t size = ::read(*port_, bytes.data(), bytes.size());
      if (size == 0 || (size < 0 && errno != EAGAIN)) {
        throw Fault(fmt::format("{} was disconnected", name_));
      }
      for (ssize_t i = 0; i < size; ++i) {
        const Decoder::Result result = decoder_.take(bytes[i]);
        if (result == Decoder::kOtherVersion) {
          throw InputError("the firmware on {} speaks version {} of the protocol, and Poise {}",
                           name_, decoder_.version(), serial::kVersion);
        }
        if (result == Decoder::kDamaged && kind == Kind::kReading) {
          throw Fault("a reading was lost: it failed its checksum");
        }
        const Message& message = decoder_.message();
        if (result == Decoder::kMessage && message.kind == kind && message.sequence == sequence_) {
          reply = message;
        }
      }
      if (Clock::now() >= deadline) break;
    }
    return reply;
  }

  std::string name_;
  LinkTiming timing_;
  Descriptor port_;
  Decoder decoder_;
  std::uint8_t sequence_ = 0;
  std::uint8_t traits_ = 0;
  std::optional<std::int32_t> last_micros_;
};

}  // namespace

std::unique_ptr<Link> open_serial_link(const RigFile& rig, LinkTiming timing) {
  return std::make_unique<SerialLink>(rig, timing);
}

}  // namespace poise::drive
