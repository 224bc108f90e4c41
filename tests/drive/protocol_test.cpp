#include "poise/link/protocol.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "poise/core/random.hpp"

// As much of Arduino.h as the example sketch uses.
namespace {

enum { LOW, HIGH, OUTPUT, LED_BUILTIN = 13, A0, A1 };

struct {
  std::uint32_t micros = 0;
  std::array<int, 16> pins{};
  std::deque<std::uint8_t> from_host;
  std::vector<std::uint8_t> to_host;
} arduino;

std::uint32_t micros() { return arduino.micros; }
void pinMode(int /*pin*/, int /*mode*/) {}
void digitalWrite(int pin, int level) { arduino.pins.at(pin) = level; }
void analogWrite(int pin, int level) { arduino.pins.at(pin) = level; }
int analogRead(int pin) { return arduino.pins.at(pin); }

struct {
  void begin(long /*baud*/) {}
  int available() { return static_cast<int>(arduino.from_host.size()); }
  std::uint8_t read() {
    const std::uint8_t byte = arduino.from_host.front();
    arduino.from_host.pop_front();
    return byte;
  }
  void write(const std::uint8_t* bytes, int size) { arduino.to_host.assign(bytes, bytes + size); }
} Serial;

}  // namespace

#include "examples/RigLink/RigLink.ino"

namespace poise::serial {
namespace {

Message any_message(Random& random) {
  Message message = {static_cast<Kind>(1 + random.below(5)),
                     static_cast<std::uint8_t>(random.bits())};
  for (int i = 0; i < words_in(message.kind); ++i) {
    // The shift makes zero bytes common.
    message.words[i] = static_cast<std::int32_t>(random.bits() >> random.below(64));
  }
  return message;
}

int messages_in(Decoder& decoder, const Frame& frame) {
  return static_cast<int>(std::count_if(frame.bytes, frame.bytes + frame.size, [&](auto byte) {
    return decoder.take(byte) == Decoder::kMessage;
  }));
}

TEST(Protocol, HasTheStandardChecksum) {
  EXPECT_EQ(crc16(reinterpret_cast<const std::uint8_t*>("123456789"), 9), 0x29B1);
}

TEST(Protocol, AMessageComesThroughAfterAnyNoise) {
  Random random;
  Decoder decoder;
  for (int trial = 0; trial < 2000; ++trial) {
    for (auto i = random.below(100); i > 0; --i) {
      decoder.take(static_cast<std::uint8_t>(random.bits() >> (56 + trial % 8)));
    }
    decoder.take(0);
    const Message sent = any_message(random);
    ASSERT_EQ(messages_in(decoder, encode(sent)), 1);
    const Message& got = decoder.message();
    ASSERT_TRUE(got.kind == sent.kind && got.sequence == sent.sequence);
    ASSERT_TRUE(std::ranges::equal(got.words, sent.words));
  }
}

TEST(Protocol, NoFlippedBitGoesUnnoticed) {
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const Frame sound = encode(any_message(random));
    for (int bit = 0; bit < 8 * sound.size; ++bit) {
      Frame frame = sound;
      frame.bytes[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
      Decoder decoder;
      ASSERT_EQ(messages_in(decoder, frame), 0);
    }
  }
}

class Sketch : public testing::Test {
 protected:
  static constexpr std::uint32_t kWatchdog = 35'000;

  /// The board's clock wraps during each test.
  Sketch() {
    arduino.micros = UINT32_MAX - 1000;
    setup();
    send({Kind::kHello, 0, {20'000, kWatchdog}});
  }

  static Message send(const Message& message, std::uint8_t version = kVersion) {
    const Frame frame = encode(message, version);
    arduino.from_host.assign(frame.bytes, frame.bytes + frame.size);
    while (!arduino.from_host.empty()) loop();
    Decoder decoder;
    for (const std::uint8_t byte : arduino.to_host) decoder.take(byte);
    return decoder.message();
  }

  static void pass(std::uint32_t time) {
    arduino.micros += time;
    loop();
  }

  static int motor() { return arduino.pins[pwmPin] * (arduino.pins[directionPin] == LOW ? 1 : -1); }
};

TEST_F(Sketch, ReadsAndDrives) {
  arduino.pins[anglePin] = 100;
  arduino.pins[positionPin] = 1023;
  const Message reading = send({Kind::kPoll, 7, {}});
  EXPECT_EQ(reading.sequence, 7);
  EXPECT_TRUE(std::ranges::equal(reading.words, std::array{-1001, 400, 4092, 0}));
  send({Kind::kCommand, 7, {-kFullDuty}});
  EXPECT_EQ(motor(), -255);
}

TEST_F(Sketch, StopsWhenCommandsCeaseAndStaysStoppedUntilAHello) {
  send({Kind::kCommand, 0, {kFullDuty}});
  pass(kWatchdog - 1);
  send({Kind::kPoll, 1, {}});
  EXPECT_EQ(motor(), 255);
  pass(1);
  EXPECT_EQ(motor(), 0);
  send({Kind::kCommand, 1, {kFullDuty}});
  EXPECT_EQ(motor(), 0);
  EXPECT_EQ(send({Kind::kPoll, 2, {}}).words[3], kDisarmed);
  send({Kind::kHello, 0, {20'000, kWatchdog}});
  pass(10 * kWatchdog);
  send({Kind::kCommand, 0, {kFullDuty}});
  EXPECT_EQ(motor(), 255);
}

TEST_F(Sketch, StopsForAnotherVersionAndTellsItsOwn) {
  send({Kind::kCommand, 0, {kFullDuty}});
  send({Kind::kPoll, 1, {}});
  EXPECT_EQ(send({Kind::kCommand, 1, {kFullDuty}}, kVersion + 1).kind, Kind::kWelcome);
  EXPECT_EQ(motor(), 0);
}

TEST_F(Sketch, StopsForADutyOutOfRange) {
  send({Kind::kCommand, 0, {kFullDuty}});
  send({Kind::kCommand, 0, {INT32_MIN}});
  EXPECT_EQ(motor(), 0);
}

}  // namespace
}  // namespace poise::serial
