#pragma once

#include "poise/link/protocol.hpp"

namespace poise {
namespace serial {

/// The microcontroller's side of the protocol, with its watchdog. A Board offers:
///
///     uint32_t micros()                                        a clock, which may wrap
///     uint8_t begin(uint32_t period_us)                        a host is here; gives the Traits
///     bool sense(Cue cue, int32_t& angle, int32_t& position)   false if a sensor failed
///     void drive(int32_t duty)                                 from -kFullDuty to kFullDuty
///     void send(const uint8_t* bytes, uint8_t size)
template <class Board>
class Device {
 public:
  explicit Device(Board& board) : board_(board) {}

  /// Call this with each byte from the host.
  void receive(uint8_t byte) {
    const Decoder::Result result = decoder_.take(byte);
    if (result == Decoder::kMessage) answer(decoder_.message());
    if (result != Decoder::kOtherVersion) return;
    disarm();
    reply(Message{Kind::kWelcome, 0, {}});
  }

  /// Call this at least once a millisecond. It stops a motor whose commands have ceased, and keeps
  /// it stopped, since a command that arrives late was meant for another moment.
  void watch() {
    if (driving_ && board_.micros() - commanded_at_ >= watchdog_us_) disarm();
  }

  /// Stops the motor until the next hello, as for a stop button or a limit switch.
  void disarm() {
    armed_ = driving_ = false;
    board_.drive(0);
  }

 private:
  void answer(const Message& message) {
    if (message.kind == Kind::kHello) {
      disarm();
      armed_ = true;
      watchdog_us_ = static_cast<uint32_t>(message.words[1]);
      const uint8_t traits = board_.begin(static_cast<uint32_t>(message.words[0]));
      reply(Message{Kind::kWelcome, message.sequence, {traits}});
    } else if (message.kind == Kind::kPoll) {
      Message reading = {Kind::kReading, message.sequence, {}};
      const bool sound =
          board_.sense(static_cast<Cue>(message.words[0]), reading.words[1], reading.words[2]);
      if (!sound) disarm();
      reading.words[0] = static_cast<int32_t>(board_.micros());
      reading.words[3] = (armed_ ? 0 : kDisarmed) | (sound ? 0 : kSensorFailed);
      reply(reading);
    } else if (message.kind == Kind::kCommand && armed_) {
      const int32_t duty = message.words[0];
      if (duty < -kFullDuty || duty > kFullDuty) return disarm();
      commanded_at_ = board_.micros();
      driving_ = duty != 0;
      board_.drive(duty);
    }
  }

  void reply(const Message& message) {
    const Frame frame = encode(message);
    board_.send(frame.bytes, frame.size);
  }

  Board& board_;
  Decoder decoder_;
  bool armed_ = false;
  bool driving_ = false;
  uint32_t commanded_at_ = 0;
  uint32_t watchdog_us_ = 0;
};

}  // namespace serial
}  // namespace poise
