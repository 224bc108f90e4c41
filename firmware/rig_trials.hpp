#pragma once

#include <cstdint>

#include "poise/core/streams.hpp"
#include "poise/env/episode.hpp"
#include "poise/env/rig.hpp"

/// The simulator stands in for the sensors and the motor.
namespace firmware {

/// Whether act(observation) keeps the pole up for `steps` from the start that `random` draws.
template <class Act>
bool holds(const poise::Rig& rig, poise::Random random, int steps, Act act) {
  poise::Episode<poise::Rig> episode;
  episode.start(rig, random);
  for (;;) {
    const poise::Transition last = episode.step(rig, {steps}, act(episode.observation()));
    if (last.ends_episode()) return episode.succeeded(last);
  }
}

}  // namespace firmware
