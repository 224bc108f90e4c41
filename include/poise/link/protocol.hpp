#pragma once

// The serial protocol between a host and a rig's microcontroller. This header and device.hpp are
// C++11 with no standard library, so that an 8-bit AVR can be that microcontroller.
#include <stdint.h>

namespace poise {
namespace serial {

/// It leads every frame, and later versions keep the framing, so that a mismatch can be named.
constexpr uint8_t kVersion = 1;

enum class Kind : uint8_t {
  /// Host: the period and the watchdog's time, in microseconds. Stops the motor and rearms it.
  kHello = 1,
  /// Device, in reply: its Traits.
  kWelcome,
  /// Host: a Cue.
  kPoll,
  /// Device, in reply: its clock in microseconds, the angle's and position's counts, and a Status.
  kReading,
  /// Host: the motor's duty, from -kFullDuty to kFullDuty. Only this feeds the watchdog.
  kCommand,
};

constexpr int32_t kFullDuty = 32767;

/// What the host is asking a person to do. A board may show it; the virtual rig acts it out.
enum class Cue : uint8_t {
  kHandsOff,
  kHoldUpright,
  kHangAtLeftStop,
  kHangAtRightStop,
  kHangInMiddle,
  kLeanLeft,
  kLeanRight,
};

enum Traits : uint8_t {
  /// These count from wherever they were at power-up.
  kIncrementalAngle = 1,
  kIncrementalPosition = 2,
  /// A simulation whose clock advances by one period at each poll.
  kSteppedClock = 4,
};

enum Status : uint8_t {
  /// Commands are ignored until the next hello.
  kDisarmed = 1,
  kSensorFailed = 2,
};

constexpr uint8_t kMaxWords = 4;

struct Message {
  Kind kind;
  /// A reply repeats its request's.
  uint8_t sequence;
  int32_t words[kMaxWords];
};

constexpr uint8_t words_in(Kind kind) {
  return kind == Kind::kReading ? 4 : kind == Kind::kHello ? 2 : 1;
}

/// CRC-16/CCITT-FALSE. Bytes that end in their own, high byte first, give 0.
inline uint16_t crc16(const uint8_t* bytes, uint8_t size) {
  uint16_t crc = 0xFFFF;
  for (uint8_t i = 0; i < size; ++i) {
    crc = static_cast<uint16_t>(crc ^ static_cast<uint16_t>(bytes[i]) << 8);
    for (uint8_t bit = 0; bit < 8; ++bit) {
      crc = static_cast<uint16_t>(crc << 1 ^ ((crc & 0x8000) != 0 ? 0x1021 : 0));
    }
  }
  return crc;
}

/// Version, kind, sequence, little-endian words and CRC, stuffed by COBS and ended by a zero.
struct Frame {
  static constexpr uint8_t kHeader = 3;
  /// With room for a later version's longer replies.
  static constexpr uint8_t kCapacity = 40;

  uint8_t bytes[kCapacity];
  uint8_t size;
};

inline Frame encode(const Message& message, uint8_t version = kVersion) {
  Frame frame = {{0, version, static_cast<uint8_t>(message.kind), message.sequence}, 0};
  uint8_t end = 1 + Frame::kHeader;
  for (uint8_t i = 0; i < 4 * words_in(message.kind); ++i) {
    frame.bytes[end++] =
        static_cast<uint8_t>(static_cast<uint32_t>(message.words[i / 4]) >> (i % 4 * 8));
  }
  const uint16_t crc = crc16(frame.bytes + 1, static_cast<uint8_t>(end - 1));
  frame.bytes[end++] = static_cast<uint8_t>(crc >> 8);
  frame.bytes[end++] = static_cast<uint8_t>(crc);
  frame.size = static_cast<uint8_t>(end + 1);
  // Each zero, the leading one included, becomes the distance to the next.
  for (uint8_t at = end, next = end; at-- > 0;) {
    if (frame.bytes[at] != 0) continue;
    frame.bytes[at] = static_cast<uint8_t>(next - at);
    next = at;
  }
  return frame;
}

/// Finds messages in a stream of bytes, and finds its place again at the next zero after damage.
class Decoder {
 public:
  enum Result : uint8_t { kNothing, kMessage, kDamaged, kOtherVersion };

  Result take(uint8_t byte) {
    if (byte != 0) {
      if (size_ < Frame::kCapacity) bytes_[size_++] = byte;
      return kNothing;
    }
    const uint8_t size = size_;
    size_ = 0;
    return size == 0 ? kNothing : parse(size);
  }

  /// After kMessage.
  const Message& message() const { return message_; }
  /// After kOtherVersion.
  uint8_t version() const { return bytes_[1]; }

 private:
  Result parse(uint8_t size) {
    constexpr uint8_t kOverhead = 1 + Frame::kHeader + 2;
    if (size < kOverhead || size == Frame::kCapacity) return kDamaged;
    int at = 0;
    while (at < size) {
      const uint8_t distance = bytes_[at];
      bytes_[at] = 0;
      at += distance;
    }
    if (at != size || crc16(bytes_ + 1, static_cast<uint8_t>(size - 1)) != 0) return kDamaged;
    if (version() != kVersion) return kOtherVersion;

    message_ = Message{static_cast<Kind>(bytes_[2]), bytes_[3], {}};
    if (size != kOverhead + 4 * words_in(message_.kind)) return kDamaged;
    for (uint8_t i = 0; i < size - kOverhead; ++i) {
      const uint32_t byte = bytes_[1 + Frame::kHeader + i];
      message_.words[i / 4] |= static_cast<int32_t>(byte << (i % 4 * 8));
    }
    return kMessage;
  }

  uint8_t bytes_[Frame::kCapacity] = {};
  uint8_t size_ = 0;
  Message message_ = {};
};

}  // namespace serial
}  // namespace poise
