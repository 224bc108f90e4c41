// Balances a real pole with an exported policy. It reads two quadrature encoders, and drives an
// H-bridge through a PWM pin and a direction pin. In this folder, make pole.h and pole.c with:
//
//   poise train --config rig.toml --out run
//   poise export run --precision int8 --name pole --out .
//
// Reset the board with the cart at the centre and the pole hanging still, then raise the pole: the
// motor starts when it is upright. After a fall or a fault it stays off until the next reset.
// Fit a pull-down resistor to the PWM pin, which floats during a reset.
#include "pole.h"

#if !POLE_ESTIMATES_VELOCITIES
#error "Train with your encoders' rig.angle_resolution_rad and rig.position_resolution_m."
#endif

// An encoder must count up as the cart moves, or the upright pole leans, to the side that a LOW
// direction pin drives to. If it counts down, swap its two pins.
const int anglePins[] = {2, 3};
const int positionPins[] = {4, 5};
const int pwmPin = 9;
const int directionPin = 8;

const int32_t countsPerTurn = 2400;
const float metresPerCount = 0.0000167f;
const float fullDutyForceN = 8;
const float startAngleRad = 0.02f;
const float stopAngleRad = 0.43f;
const float stopPositionM = 0.28f;

struct Encoder {
  const int* pins;
  volatile int32_t counts;
  volatile bool lostCount;
  uint8_t phase;

  uint8_t readPhase() const {
    const int a = digitalRead(pins[0]) == HIGH;
    const int b = digitalRead(pins[1]) == HIGH;
    return 2 * b + (a ^ b);
  }

  void begin(void (*onEdge)()) {
    for (int i = 0; i < 2; ++i) pinMode(pins[i], INPUT_PULLUP);
    phase = readPhase();
    for (int i = 0; i < 2; ++i) attachInterrupt(digitalPinToInterrupt(pins[i]), onEdge, CHANGE);
  }

  void onEdge() {
    const uint8_t move = (readPhase() - phase) & 3;
    phase = (phase + move) & 3;
    if (move == 1) counts = counts + 1;
    if (move == 3) counts = counts - 1;
    // Both lines changed at once, so nothing tells which way it went.
    if (move == 2) lostCount = true;
  }

  int32_t read() const {
    noInterrupts();
    const int32_t value = counts;
    interrupts();
    return value;
  }
};

Encoder angleEncoder = {anglePins, 0, false, 0};
Encoder positionEncoder = {positionPins, 0, false, 0};

// Radians from upright, which is half a turn from where the pole hung. NaN if the sensor failed.
float readAngle() {
  const int32_t turned = (angleEncoder.read() % countsPerTurn + countsPerTurn) % countsPerTurn;
  return angleEncoder.lostCount ? NAN : (turned - countsPerTurn / 2) * (6.2831853f / countsPerTurn);
}

// Metres from the centre. NaN if the sensor failed.
float readPosition() {
  return positionEncoder.lostCount ? NAN : positionEncoder.read() * metresPerCount;
}

void drive(float forceN) {
  const float duty = fabsf(forceN) / fullDutyForceN;
  digitalWrite(directionPin, forceN < 0 ? HIGH : LOW);
  analogWrite(pwmPin, duty < 1 ? (int)(255 * duty + 0.5f) : 255);
}

const float forcesN[] = POLE_ACTION_VALUES;
enum { kWaiting, kBalancing, kStopped } mode = kWaiting;
float observation[POLE_OBSERVATIONS];
pole_state state;
uint32_t lastStepUs;

void setup() {
  pinMode(pwmPin, OUTPUT);
  pinMode(directionPin, OUTPUT);
  drive(0);
  angleEncoder.begin([] { angleEncoder.onEdge(); });
  positionEncoder.begin([] { positionEncoder.onEdge(); });
  observation[0] = readAngle();
  observation[2] = readPosition();
  pole_reset(&state);
  lastStepUs = micros();
}

void loop() {
  const uint32_t elapsedUs = micros() - lastStepUs;
  if (elapsedUs < POLE_PERIOD_US) return;
  lastStepUs += POLE_PERIOD_US;

  pole_track(observation, readAngle(), readPosition());
  const float lean = fabsf(observation[0]);
  // With a failed sensor, pole_step would give its fallback action, which may be full force.
  if (!pole_finite(observation)) mode = kStopped;
  if (mode == kWaiting && lean < startAngleRad) mode = kBalancing;
  const bool outside = lean > stopAngleRad || fabsf(observation[2]) > stopPositionM;
  const bool late = elapsedUs >= 2UL * POLE_PERIOD_US;
  if (mode == kBalancing && (outside || late)) mode = kStopped;

  drive(mode == kBalancing ? forcesN[pole_step(&state, observation)] : 0);
}
