#include "deploy/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "support/error.hpp"
#include "support/names.hpp"

namespace poise::deploy {

Subject::Subject(std::string identifier, const Config& settings, Precision weights,
                 int fallback_action)
    : name(std::move(identifier)),
      config(settings),
      facts(facts_of(settings)),
      precision(weights),
      fallback(fallback_action),
      policy(FloatPolicy(settings)) {
  constexpr std::int64_t kMaxMegabytes = 256;
  if (weight_bytes(config, Precision::kF32) > kMaxMegabytes << 20) {
    throw InputError("a policy may have at most {} MB of f32 weights to be exported; try --distil",
                     kMaxMegabytes);
  }
  if (precision != Precision::kF32) policy = IntegerPolicy(config, precision);
  std::visit([](auto& flat) { flat.allocate(); }, policy);
}

Subject::Subject(std::string identifier, const Config& settings, const PolicyFile& file,
                 int fallback_action)
    : Subject(std::move(identifier), settings, file.precision(), fallback_action) {
  std::visit([&]<class Flat>(Flat& flat) { flat = Flat(config, file); }, policy);
}

Range Subject::limits(int input) const {
  if (const auto* floats = std::get_if<FloatPolicy>(&policy)) {
    return {floats->low[input], floats->high[input]};
  }
  const auto& integers = std::get<IntegerPolicy>(policy);
  const auto reading = [&](std::int32_t fixed) {
    return std::ldexp(static_cast<float>(fixed), -integers.fraction_bits[input]);
  };
  return {reading(integers.low[input]), reading(integers.high[input])};
}

float Subject::remembered(int action) const {
  float input = 0;
  remember_action(action, actions(), &input, &input, 1);
  return input;
}

std::int64_t weight_bytes(const Config& config, Precision precision) {
  const IntegerPolicy shape(config, precision);
  const int action_zero = precision == Precision::kF32 ? 1 : 0;
  std::int64_t bits = shape.layout.rows * (shape.columns + action_zero) * bits_of(precision);
  for (const IntegerLayer& layer : shape.layers) {
    const int outputs = layer.outputs + (&layer == &shape.layers.back() ? action_zero : 0);
    bits += outputs * (std::int64_t{layer.inputs} * layer.bits + 32);
  }
  return (bits + 7) / 8;
}

std::string shape_text(const Config& config) {
  if (config.algo != Algo::kDqn) {
    const int tilings = config.tabular.shape.tilings;
    return tilings == 1 ? "table" : fmt::format("table of {} tilings", tilings);
  }
  const OwnedTask task(config);
  if (config.hidden.empty())
    return fmt::format("{}-{} linear network", (*task).inputs(), (*task).actions);
  return fmt::format("{}-{}-{} network", (*task).inputs(), fmt::join(config.hidden, "-"),
                     (*task).actions);
}

std::string identifier_for(std::string_view name) {
  constexpr std::size_t kLongest = 100;
  // C reserves leading underscores and C++ double ones, so each run becomes one, between words.
  std::string identifier;
  bool gap = false;
  for (const char letter : name) {
    const bool kept = std::isalnum(static_cast<unsigned char>(letter)) != 0;
    if (kept && gap && !identifier.empty()) identifier += '_';
    if (kept) identifier += letter;
    gap = !kept;
  }
  if (identifier.empty()) throw InputError("--name needs at least one ASCII letter or digit");
  if (identifier.size() > kLongest)
    throw InputError("--name may have at most {} characters", kLongest);
  // The header includes <stdint.h>, and so must not hide it.
  const bool unfit = std::isdigit(identifier[0]) != 0 || lower_case(identifier) == "stdint";
  return unfit ? "policy_" + identifier : identifier;
}

int gentlest_action(const EnvironmentFacts& facts) {
  const auto size = [](float value) { return std::abs(value); };
  return static_cast<int>(std::ranges::min_element(facts.action_values, {}, size) -
                          facts.action_values.begin());
}

}  // namespace poise::deploy
