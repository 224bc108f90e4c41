#pragma once

namespace poise {

inline constexpr int kMaxPastActions = 16;

/// Writes the `length` latest actions to `after`, newest first and spread over [-1, 1], given those
/// in `before`, which may be the same array. Before an episode's first action they are all 0.
///
/// Appended to an observation, they tell a learner what a lagging motor has yet to do.
constexpr void remember_action(int action, int actions, const float* before, float* after,
                               int length) {
  if (length == 0) return;
  for (int i = length - 1; i > 0; --i) after[i] = before[i - 1];
  after[0] = static_cast<float>(2 * action + 1 - actions) / static_cast<float>(actions - 1);
}

}  // namespace poise
