#pragma once

/// The temporal-difference rule that every learner shares. `Value` is float or a fixed-point type.
namespace poise {

/// What an action's value should be, given what followed it. A terminal state is worth nothing.
/// A time limit is not terminal: the task would have gone on, so the next value still counts.
template <class Value>
constexpr Value td_target(Value reward, Value discount, Value next_value, bool terminated) {
  return terminated ? reward : reward + discount * next_value;
}

/// The change that moves `value` towards `target`.
template <class Value>
constexpr Value td_step(Value value, Value target, Value rate) {
  return rate * (target - value);
}

/// The first action of the highest value.
template <class Value>
constexpr int best_action(const Value* values, int actions) {
  int best = 0;
  Value highest = values[0];
  for (int action = 1; action < actions; ++action) {
    // Arithmetic, since a processor cannot predict which action wins.
    best += (action - best) * static_cast<int>(highest < values[action]);
    highest = highest < values[action] ? values[action] : highest;
  }
  return best;
}

template <class Value>
constexpr Value best_value(const Value* values, int actions) {
  Value highest = values[0];
  for (int action = 1; action < actions; ++action) {
    highest = highest < values[action] ? values[action] : highest;
  }
  return highest;
}

}  // namespace poise
