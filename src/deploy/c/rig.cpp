#include "deploy/c/rig.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "train/settings.hpp"

namespace poise::deploy::c {
namespace {

constexpr std::string_view kRig = R"(
/* The rig that it was trained for and scored on, with any --set of the export. {low, high} is a
 * range. In C++20 this initialises a poise::RigSettings. */
#define $NAME_RIG { \
$settings}
/* The steps of one scored episode. */
#define $NAME_RIG_STEPS $steps
/* 0 if it was trained on true velocities. For a rig with position sensors alone, train with their
 * rig.angle_resolution_rad and rig.position_resolution_m. */
#define $NAME_ESTIMATES_VELOCITIES $estimates
)";

constexpr std::string_view kTrack = R"(
/* Brings `observation` up to date from the two sensors, in radians and metres, estimating the
 * velocities as in training. Start it as {angle, 0, position, 0}, and again after a fallback. */
static inline void @track(float *observation, float angle, float position) {
  observation[1] = $keep * observation[1] + $take * (angle - observation[0]) / $seconds;
  observation[3] = $keep * observation[3] + $take * (position - observation[2]) / $seconds;
  observation[0] = angle;
  observation[2] = position;
}
)";

// A policy's own fraction bits can be coarser than an encoder, too coarse to take differences in.
constexpr std::string_view kTrackFixed = R"(
/* value * factor / 2^shift, cut towards 0 and saturated so that two of them can be added. */
static inline int32_t @times(int64_t value, int32_t factor, int shift) {
  const int64_t size = (value < 0 ? -value : value) * factor >> shift;
  const int32_t kept = size < 0x3FFFFFFF ? (int32_t)size : 0x3FFFFFFF;
  return value < 0 ? -kept : kept;
}

/* The same with no floats, from microradians and micrometres. It writes the `observation` that
 * @$verb_fixed takes. Keep `tracked` between calls, and start it as {angle, 0, position, 0}. */
static inline void @track_fixed(int32_t *tracked, int32_t angle_urad, int32_t position_um,
    int32_t *observation) {
$axes}
)";

constexpr std::string_view kAxis = R"(  tracked[$speed] = @times(tracked[$speed], $keep) +
      @times((int64_t)$reading - tracked[$place], $take);
  tracked[$place] = $reading;
  observation[$place] = @times($reading, $unit);
  observation[$speed] = tracked[$speed] / $finer;
)";

/// A designated initialiser for each member of RigSettings, whose order the settings share.
std::string settings_lines(Config config) {
  std::string lines =
      config.env == EnvId::kRigStudy ? "  .model = poise::RigModel::kStudy, \\\n" : "";
  constexpr std::string_view kSection = "rig.";
  for (const Setting& entry : settings_of(config)) {
    // The tolerance has been turned into ranges.
    if (!entry.key.starts_with(kSection) || entry.key == "rig.tolerance") continue;
    const auto number = [](const Json& value) {
      return value.is_number_integer() ? value.dump() : literal(value.get<float>());
    };
    const Json value = Json::parse(entry.text());
    lines +=
        fmt::format("  .{} = {}, \\\n", entry.key.substr(kSection.size()),
                    value.is_array() ? fmt::format("{{{}, {}}}", number(value[0]), number(value[1]))
                                     : number(value));
  }
  return lines;
}

/// The last two arguments of @times that multiply by `factor`.
std::string times_arguments(double factor) {
  constexpr int kFactorBits = 30;
  const int shift = factor > 0 ? std::clamp(kFactorBits - 1 - std::ilogb(factor), 0, 62) : 0;
  const double digits = std::min(std::ldexp(factor, shift), std::ldexp(1.0, kFactorBits));
  return fmt::format("{}, {}", std::llround(digits), shift);
}

void write_fixed_tracking(Writer& writer, const RigSettings& rig, const IntegerPolicy& policy) {
  // Smoothing moves a velocity by less than one count a step, so it is kept more finely.
  constexpr int kFinerBits = 10;
  constexpr double kMicro = 1e-6;
  const double keep = rig.velocity_smoothing;
  writer.set("keep", times_arguments(keep));
  writer.set("finer", 1 << kFinerBits);
  std::string axes;
  for (const int place : {0, 2}) {
    writer.set("place", place);
    writer.set("speed", place + 1);
    writer.set("reading", place == 0 ? "angle_urad" : "position_um");
    writer.set("unit", times_arguments(std::ldexp(kMicro, policy.fraction_bits[place])));
    writer.set("take", times_arguments(std::ldexp((1 - keep) * kMicro / rig.period_s,
                                                  policy.fraction_bits[place + 1] + kFinerBits)));
    axes += writer.filled(kAxis);
  }
  writer.set("axes", axes);
  writer.write(kTrackFixed);
}

}  // namespace

void write_rig(Writer& writer, const Subject& subject) {
  const RigSettings& rig = subject.config.rig;
  if (rig.estimates_velocities()) {
    writer.set("keep", literal(rig.velocity_smoothing));
    writer.set("take", literal(1 - rig.velocity_smoothing));
    writer.set("seconds", literal(rig.period_s));
    writer.write(kTrack);
    if (const auto* integer = std::get_if<IntegerPolicy>(&subject.policy)) {
      write_fixed_tracking(writer, rig, *integer);
    }
  }
  writer.set("settings", settings_lines(subject.config));
  writer.set("steps", subject.config.episode.time_limit);
  writer.set("estimates", rig.estimates_velocities() ? 1 : 0);
  writer.write(kRig);
}

}  // namespace poise::deploy::c
