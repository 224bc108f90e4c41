// Learns to keep a room at 21 degrees with a heater that is slow to warm up and to cool down.
#include <array>
#include <cstdio>

#include <poise/learn/dqn.hpp>

struct Room {
  std::array<float, 2> seen;  // the air's temperature and the radiator's

  float step(int heating) {
    auto& [air, radiator] = seen;
    radiator += (heating != 0 ? 6.0F : 0.0F) - 0.15F * (radiator - air);
    air += 0.02F * (radiator - air) - 0.03F * (air - 10);
    return -poise::math::abs(air - 21);
  }
};

int main() {
  static constexpr std::array<poise::Range, 2> kRanges = {{{15, 27}, {15, 65}}};
  constexpr poise::Task kTask = {.observations = kRanges, .actions = 2, .reward = {-6, 0}};
  constexpr poise::DqnSettings kSettings = {
      .value = {.discount = 0.9F}, .shape = {{32, 32}}, .replay = 2000};

  // poise::bytes_needed<poise::Dqn<>>(kTask, kSettings) says how much this must be.
  static std::array<std::byte, 160'000> memory;
  poise::Arena arena(memory);
  poise::Dqn<> learner(arena, kTask, kSettings);
  if (!arena.fits()) return 1;
  learner.reset(/*seed=*/1);

  poise::Random random;
  for (int episode = 0; episode < 100; ++episode) {
    Room room = {{random.uniform(15, 27), random.uniform(15, 65)}};
    for (int step = 1; step <= 60; ++step) {
      const std::array before = room.seen;
      const int action = learner.act(before.data());
      const float reward = room.step(action);
      learner.learn({before.data(), action, reward, room.seen.data(), false, step == 60});
    }
  }

  Room room = {{15, 15}};
  for (int step = 0; step < 200; ++step) room.step(learner.best_action(room.seen.data()));
  std::printf("The room settled at %.1f degrees.\n", room.seen[0]);
  return poise::math::abs(room.seen[0] - 21) < 0.5F ? 0 : 1;
}
