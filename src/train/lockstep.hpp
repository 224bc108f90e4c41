#pragma once

#include <array>
#include <span>

#include "poise/env/episode.hpp"
#include "poise/env/rig.hpp"

/// One episode's step is a long chain of dependent operations, which leaves most of a processor
/// idle. These functions step several episodes at once, with the same bits as one by one.
namespace poise {

inline constexpr int kLockstepLanes = 8;

template <class T>
using Lanes = std::array<T, kLockstepLanes>;

/// Applies each of `count` rigs' pushes.
void push_in_lockstep(const RigSettings& settings, const Lanes<Rig::State*>& rigs,
                      const Lanes<Rig::Push>& pushes, int count);

/// Steps up to kLockstepLanes episodes, calling stepped(lane, transition) for each in turn.
template <class Env, class Stepped>
void step_in_lockstep(const Env& env, const EpisodeSettings& settings,
                      std::span<Episode<Env>* const> episodes, const int* actions,
                      const Stepped& stepped) {
  const auto count = static_cast<int>(episodes.size());
  if constexpr (std::is_same_v<Env, Rig>) {
    if (count > 2) {
      Lanes<Rig::State*> rigs;
      Lanes<Rig::Push> pushes;
      for (int i = 0; i < count; ++i) {
        rigs[i] = &episodes[i]->state();
        pushes[i] = env.begin_step(*rigs[i], actions[i]);
      }
      push_in_lockstep(env.settings(), rigs, pushes, count);
      for (int i = 0; i < count; ++i) {
        stepped(i, episodes[i]->step_by(env, settings, actions[i],
                                        [&](Rig::State& state, Random& random, float* observation) {
                                          return env.finish_step(state, random, observation);
                                        }));
      }
      return;
    }
  }
  for (int i = 0; i < count; ++i) stepped(i, episodes[i]->step(env, settings, actions[i]));
}

}  // namespace poise
