#include "deploy/c/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "deploy/c/linked_size.hpp"
#include "deploy/c/rig.hpp"
#include "deploy/c/writer.hpp"
#include "support/text_table.hpp"

namespace poise::deploy::c {
namespace {

constexpr std::string_view kHeaderStart = R"(: a $shape for $env, with $precision weights.
 * $verdict
 *
 * Call it $when with these readings. One beyond its limits counts as the
 * limit, and one that is NaN or infinite gives $NAME_FALLBACK_ACTION.
 *
$readings$units */
#ifndef $NAME_POLICY_H
#define $NAME_POLICY_H

#include <stdint.h>

#define $NAME_OBSERVATIONS $observations
#define $NAME_ACTIONS $actions
#define $NAME_PERIOD_US $period
#define $NAME_FALLBACK_ACTION $fallback
/* 1 if it computes in integers, and so has the functions that end in _fixed. */
#define $NAME_INTEGER $integer
/* Initialises an array with each action's $meaning. */
#define $NAME_ACTION_VALUES {$values}

/* Flash for the constants, and for them with the code ($how). */
#define $NAME_CONSTANT_BYTES $constants
#define $NAME_FLASH_BYTES $flash
/* RAM: the arrays on the stack during a call, and the caller's state. None is static. */
#define $NAME_SCRATCH_BYTES $scratch
#define $NAME_STATE_BYTES $state

#ifdef __cplusplus
extern "C" {
#endif
)";

constexpr std::string_view kRigUnits = R"( *
 * The angle is in radians from upright, and the position in metres from the track's centre. The
 * velocities are per second, and the force in newtons on the cart. Call either end of the track
 * positive: the pole then leans towards it at a positive angle, and a positive force pushes the
 * cart towards it.
)";

constexpr std::string_view kGymnasiumUnits = R"( *
 * The readings and actions have the units and signs of Gymnasium's $env.
)";

// The test is of the bits, since -ffast-math would remove any other.
constexpr std::string_view kFinite = R"(
/* 1 if no reading is NaN or infinite. Unlike isfinite, it also works under -ffast-math. */
static inline int @finite(const float *observation) {
  union { float value; uint32_t bits; } reading;
  int i;
  for (i = 0; i < $NAME_OBSERVATIONS; ++i) {
    reading.value = observation[i];
    if ((reading.bits >> 23 & 0xFF) == 0xFF) return 0;
  }
  return 1;
}
)";

constexpr std::string_view kActDeclaration = R"(
/* The action to take, from 0 to $NAME_ACTIONS - 1.
$caution */
int @act(const float *observation);
)";

constexpr std::string_view kStepDeclaration = R"(
/* The latest actions, newest first, each plus 1; 0 where there has been none. */
typedef struct {
  uint8_t past[$past];
} @state;

/* Call this before an episode's first step. */
void @reset(@state *state);

/* The action to take, from 0 to $NAME_ACTIONS - 1, which it also remembers.
$caution */
int @step(@state *state, const float *observation);
)";

constexpr std::string_view kFixedDeclaration = R"(
/* The same from integers: each reading times 2 to the power of its fraction bits. */
#define $NAME_FRACTION_BITS {$bits}
int @$verb_fixed($parameters);
)";

constexpr std::string_view kHeaderEnd = R"(
/* Runs the test vectors, and returns how many fail. It needs $name_check.c. */
int @self_check(void);

#ifdef __cplusplus
}
#endif

#endif
)";

constexpr std::string_view kToFixed = R"(
/* A float times 2^fraction_bits, cut towards 0 and saturated. It needs no floating point. */
static int32_t @to_fixed(uint32_t bits, int fraction_bits) {
  const int shift = 157 - (int)(bits >> 23 & 0xFF) - fraction_bits;
  const int32_t digits = (int32_t)((bits << 8 | 0x80000000u) >> 1);
  const int32_t size = shift > 30 ? 0 : shift > 0 ? digits >> shift : digits;
  return bits >> 31 ? -size : size;
}
)";

constexpr std::string_view kRead = R"(
/* Returns 0 if a reading is not finite. */
static int @read(const float *observation, $sum *inputs) {
  union { float value; uint32_t bits; } reading;
  int i;
  for (i = 0; i < $observations; ++i) {
    reading.value = observation[i];
    if ((reading.bits >> 23 & 0xFF) == 0xFF) return 0;
    inputs[i] = $reading;
  }
  return 1;
}
)";

constexpr std::string_view kAct = R"(
int @act(const float *observation) {
  $sum inputs[$inputs];
  return @read(observation, inputs) ? @decide(inputs) : $NAME_FALLBACK_ACTION;
}
)";

constexpr std::string_view kActFixed = R"(
int @act_fixed(const int32_t *observation) { return @decide(observation); }
)";

constexpr std::string_view kStep = R"(
static int @advance(@state *state, $sum *inputs, int finite) {
  uint8_t newer, older;
  int i, action;
  for (i = 0; i < $past; ++i) {
    inputs[$observations + i] = @remembered[state->past[i] <= $NAME_ACTIONS ? state->past[i] : 0];
  }
  action = finite ? @decide(inputs) : $NAME_FALLBACK_ACTION;
  for (i = 0, newer = (uint8_t)(action + 1); i < $past; ++i, newer = older) {
    older = state->past[i];
    state->past[i] = newer;
  }
  return action;
}

/* The volatile keeps compilers from calling memset here, and memcpy below. */
void @reset(@state *state) {
  volatile uint8_t *past = state->past;
  int i;
  for (i = 0; i < $past; ++i) past[i] = 0;
}

int @step(@state *state, const float *observation) {
  $sum inputs[$inputs];
  return @advance(state, inputs, @read(observation, inputs));
}
)";

constexpr std::string_view kStepFixed = R"(
int @step_fixed(@state *state, const int32_t *observation) {
  const volatile int32_t *reading = observation;
  int32_t inputs[$inputs];
  int i;
  for (i = 0; i < $observations; ++i) inputs[i] = reading[i];
  return @advance(state, inputs, 1);
}
)";

constexpr std::string_view kSizeCheck = R"(
/* This compiles only if the header's figure is right. */
typedef char @size_check[$sizes == $NAME_CONSTANT_BYTES ? 1 : -1];
)";

std::string readings_comment(const Subject& subject) {
  TextTable table = {{" *", "index", "reading", "low", "high"}};
  for (int i = 0; i < subject.observations(); ++i) {
    const Range limits = subject.limits(i);
    table.push_back({" *", literal(i), subject.facts.observations[i],
                     fmt::format("{:.5g}", limits.low), fmt::format("{:.5g}", limits.high)});
  }
  return aligned_text(table, 3);
}

/// What a broken sensor does, for the comment on the function that decides.
std::string fallback_comment(const Subject& subject) {
  constexpr std::string_view kStart = " * A NaN or infinite reading gives $NAME_FALLBACK_ACTION";
  if (subject.config.env == EnvId::kExternal) return fmt::format("{}; see @finite.", kStart);
  const auto size = [](float value) { return std::abs(value); };
  const std::vector<float>& values = subject.facts.action_values;
  const float value = values[subject.fallback];
  if (value == 0) return fmt::format("{}, whose $meaning is 0.", kStart);
  return fmt::format(
      "{}, which is NOT SAFE:\n * its $meaning is {}{}. Stop the motor instead when @finite gives "
      "0.",
      kStart, value,
      size(value) == size(std::ranges::max(values, {}, size)) ? ", the full force" : "");
}

std::string_view units_comment(const Config& config) {
  if (config.env == EnvId::kExternal) return "";
  return config.is_rig() ? kRigUnits : kGymnasiumUnits;
}

void write_history(Writer& writer, const Subject& subject, const IntegerPolicy* integer) {
  std::vector<float> remembered = {0};
  for (int action = 0; action < subject.actions(); ++action) {
    remembered.push_back(subject.remembered(action));
  }
  if (integer == nullptr) {
    writer.array("float", 4, "remembered", remembered);
  } else {
    // Every past action has the same range, and so the same fraction bits.
    std::vector<std::int32_t> fixed(remembered.size());
    std::ranges::transform(remembered, fixed.begin(), [&](float input) {
      return static_cast<std::int32_t>(std::ldexp(input, integer->fraction_bits.back()));
    });
    writer.array("int32_t", 4, "remembered", fixed);
  }
  writer.write(kStep);
  if (integer != nullptr) writer.write(kStepFixed);
  writer.code_bytes += 130;
}

}  // namespace

Source::Source(const Subject& subject) : subject_(subject) {
  Writer writer(subject);
  std::visit([&](const auto& policy) { write_decision(writer, policy); }, subject.policy);
  const auto* integer = std::get_if<IntegerPolicy>(&subject.policy);
  writer.set("reading", "reading.value");
  if (integer != nullptr) {
    writer.array("int8_t", 1, "fraction_bits",
                 std::span(integer->fraction_bits).first(subject.observations()));
    writer.write(kToFixed);
    writer.set("reading", writer.filled("@to_fixed(reading.bits, @fraction_bits[i])"));
  }
  writer.write(kRead);
  if (subject.past_actions() > 0) {
    write_history(writer, subject, integer);
  } else {
    writer.write(kAct);
    if (integer != nullptr) writer.write(kActFixed);
  }
  writer.code_bytes += integer != nullptr ? 140 : 80;
  writer.set("sizes", writer.constant_sizes);

  code_ = std::string(kBanner) + writer.filled("; see $name.h. */\n#include \"$name.h\"\n") +
          writer.constants + writer.filled(kSizeCheck) + writer.code;
  footprint = {
      .constant_bytes = writer.constant_bytes,
      .scratch_bytes = writer.scratch_bytes + 4 * (subject.observations() + subject.past_actions()),
      .state_bytes = subject.past_actions(),
      .flash_bytes = writer.constant_bytes + writer.code_bytes};
}

std::string Source::header(std::string_view verdict) const {
  Writer writer(subject_);
  std::vector<std::string> values;
  values.reserve(subject_.actions());
  for (const float value : subject_.facts.action_values) values.push_back(literal(value));
  writer.set("shape", shape_text(subject_.config));
  writer.set("env", std::string(subject_.config.env_name()));
  writer.set("precision", std::string(name_of(subject_.precision)));
  writer.set("verdict", std::string(verdict));
  writer.set("readings", readings_comment(subject_));
  writer.set("actions", subject_.actions());
  writer.set("period", std::llround(1e6 * subject_.facts.period_s));
  writer.set("when",
             writer.filled(subject_.facts.period_s > 0 ? "every $NAME_PERIOD_US" : "at each step"));
  writer.set("fallback", subject_.fallback);
  writer.set("integer", subject_.precision == Precision::kF32 ? 0 : 1);
  writer.set("meaning", std::string(subject_.facts.action));
  writer.set("values", fmt::to_string(fmt::join(values, ", ")));
  writer.set("how",
             footprint.measured ? "as linked by --cc" : "at most, with GCC's -Os for a Cortex-M");
  writer.set("constants", footprint.constant_bytes);
  writer.set("flash", footprint.flash_bytes);
  writer.set("scratch", footprint.scratch_bytes);
  writer.set("state", footprint.state_bytes);
  writer.set("units", writer.filled(units_comment(subject_.config)));
  writer.set("caution", writer.filled(fallback_comment(subject_)));
  writer.write(kHeaderStart);
  writer.write(kFinite);

  const bool history = subject_.past_actions() > 0;
  writer.set("verb", history ? "step" : "act");
  writer.write(history ? kStepDeclaration : kActDeclaration);
  if (const auto* integer = std::get_if<IntegerPolicy>(&subject_.policy)) {
    const auto bits = std::span(integer->fraction_bits).first(subject_.observations());
    writer.set("bits", fmt::to_string(fmt::join(bits, ", ")));
    writer.set("parameters",
               writer.filled(history ? "@state *state, " : "") + "const int32_t *observation");
    writer.write(kFixedDeclaration);
  }
  if (subject_.config.is_rig()) write_rig(writer, subject_);
  writer.write(kHeaderEnd);
  return std::string(kBanner) + writer.code;
}

void Source::measure(const std::string& compiler) {
  const std::string& name = subject_.name;
  const std::vector<std::string> entries = subject_.past_actions() > 0
                                               ? std::vector{name + "_step", name + "_reset"}
                                               : std::vector{name + "_act"};
  footprint.flash_bytes = linked_size(compiler, name, header(""), code_, entries);
  footprint.measured = true;
}

}  // namespace poise::deploy::c
