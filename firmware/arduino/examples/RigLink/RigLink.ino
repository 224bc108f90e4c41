// Connects a pendulum rig to `poise drive` over the serial port. It reads two analogue position
// sensors and drives an H-bridge through a PWM pin and a direction pin. For other hardware, change
// sense() and drive(); for encoders, also have begin() return kIncrementalAngle and
// kIncrementalPosition. Fit a pull-down resistor to the PWM pin, which floats during a reset.
#include <PoiseLink.h>

const int anglePin = A0;
const int positionPin = A1;
const int pwmPin = 9;
const int directionPin = 8;

struct Board {
  uint32_t micros() { return ::micros(); }

  uint8_t begin(uint32_t /*period_us*/) { return 0; }

  bool sense(poise::serial::Cue cue, int32_t& angle, int32_t& position) {
    digitalWrite(LED_BUILTIN, cue == poise::serial::Cue::kHandsOff ? LOW : HIGH);
    // The sum of four conversions is less noisy than one.
    angle = position = 0;
    for (int i = 0; i < 4; ++i) {
      angle += analogRead(anglePin);
      position += analogRead(positionPin);
    }
    return true;
  }

  void drive(int32_t duty) {
    digitalWrite(directionPin, duty < 0 ? HIGH : LOW);
    analogWrite(pwmPin, (duty < 0 ? -duty : duty) * 255 / poise::serial::kFullDuty);
  }

  void send(const uint8_t* bytes, uint8_t size) { Serial.write(bytes, size); }
} rigBoard;

poise::serial::Device<Board> device(rigBoard);

void setup() {
  pinMode(pwmPin, OUTPUT);
  pinMode(directionPin, OUTPUT);
  pinMode(LED_BUILTIN, OUTPUT);
  rigBoard.drive(0);
  Serial.begin(115200);
}

void loop() {
  device.watch();
  if (Serial.available() > 0) device.receive(Serial.read());
}
