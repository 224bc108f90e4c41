#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "deploy/c/source.hpp"
#include "deploy/c/writer.hpp"

namespace poise::deploy::c {
namespace {

constexpr std::string_view kSelfCheck = R"(: test vectors for $name.c. */
#include "$name.h"

/* Readings are the bits of floats. */
static const struct {
  uint32_t readings[$observations];$history
  uint8_t action;
} @vectors[$count] = {
$vectors};

int @self_check(void) {
  int vector, i, failures = 0;
  for (vector = 0; vector < $count; ++vector) {
    union { uint32_t bits; float value; } reading;
    float observation[$observations];$state
    for (i = 0; i < $observations; ++i) {
      reading.bits = @vectors[vector].readings[i];
      observation[i] = reading.value;
    }
    failures += $call != @vectors[vector].action;
  }
  return failures;
}
)";

using Inputs = std::vector<float>;

class Vectors {
 public:
  Vectors(const Subject& subject, const Actor& host) : subject_(subject), host_(host) {}

  [[nodiscard]] int action(Inputs inputs) const {
    if (!std::ranges::all_of(inputs, math::is_finite)) return subject_.fallback;
    if (!exact()) {
      for (int i = 0; i < subject_.observations(); ++i) {
        inputs[i] = math::clamp(inputs[i], subject_.limits(i).low, subject_.limits(i).high);
      }
    }
    int chosen = 0;
    host_(inputs.data(), 1, &chosen);
    return chosen;
  }

  /// Compilers round floats in their own ways, so an f32 export gets no close calls.
  void add(const Inputs& inputs) {
    if (!exact() && is_close_call(inputs)) return;
    std::vector<std::uint32_t> bits(subject_.observations());
    for (int i = 0; i < subject_.observations(); ++i)
      bits[i] = std::bit_cast<std::uint32_t>(inputs[i]);
    std::vector<int> past(subject_.past_actions());
    for (int age = 0; age < subject_.past_actions(); ++age) {
      for (int action = 0; action < subject_.actions(); ++action) {
        if (inputs[subject_.observations() + age] == subject_.remembered(action))
          past[age] = action + 1;
      }
    }
    text += fmt::format("  {{{{{:#010x}}}, {}{}}},\n", fmt::join(bits, ", "),
                        past.empty() ? "" : fmt::format("{{{{{}}}}}, ", fmt::join(past, ", ")),
                        action(inputs));
    ++count;
  }

  /// Adds both sides of a place between the two where the action changes. There, an integer
  /// export that is wrong by one count is likely to show it.
  void add_edge(Inputs near, Inputs far) {
    std::copy(near.begin() + subject_.observations(), near.end(),
              far.begin() + subject_.observations());
    const int near_action = action(near);
    if (!exact() || action(far) == near_action) return;
    for (int halving = 0; halving < 32; ++halving) {
      Inputs middle = near;
      for (std::size_t i = 0; i < middle.size(); ++i) middle[i] = (near[i] + far[i]) / 2;
      (action(middle) == near_action ? near : far) = middle;
    }
    add(near);
    add(far);
  }

  std::string text;
  int count = 0;

 private:
  [[nodiscard]] bool exact() const { return subject_.precision != Precision::kF32; }

  [[nodiscard]] bool is_close_call(const Inputs& inputs) const {
    for (int i = 0; i < subject_.observations(); ++i) {
      for (const float share : {-1e-3F, 1e-3F}) {
        Inputs moved = inputs;
        moved[i] += share * subject_.config.ranges[i].width();
        if (action(moved) != action(inputs)) return true;
      }
    }
    return false;
  }

  const Subject& subject_;
  const Actor& host_;
};

}  // namespace

std::string self_check(const Subject& subject, const Actor& host, const Lessons& lessons) {
  constexpr int kUsual = 24;
  using Limits = std::numeric_limits<float>;
  Vectors vectors(subject, host);
  Random random;
  const auto usual = [&] {
    const float* inputs = lessons.inputs(static_cast<int>(random.below(lessons.size())));
    return Inputs(inputs, inputs + lessons.width());
  };
  for (int i = 0; i < kUsual; ++i) {
    const Inputs inputs = usual();
    vectors.add(inputs);
    vectors.add_edge(inputs, usual());
  }
  for (int i = 0; i < subject.observations(); ++i) {
    const float broken = i % 2 == 0 ? Limits::quiet_NaN() : -Limits::infinity();
    for (const float reading : {broken, Limits::max(), Limits::lowest(), Limits::denorm_min()}) {
      Inputs inputs = usual();
      inputs[i] = reading;
      vectors.add(inputs);
    }
  }

  const bool history = subject.past_actions() > 0;
  Writer writer(subject);
  writer.set("vectors", vectors.text);
  writer.set("count", vectors.count);
  writer.set("history", writer.filled(history ? "\n  @state state;" : ""));
  writer.set("state", writer.filled(history ? "\n    @state state = @vectors[vector].state;" : ""));
  writer.set("call", writer.filled(history ? "@step(&state, observation)" : "@act(observation)"));
  return std::string(kBanner) + writer.filled(kSelfCheck);
}

}  // namespace poise::deploy::c
