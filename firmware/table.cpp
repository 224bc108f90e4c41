// Q-learning on the rig with the settings of table.toml. Its rewards are a desktop's, bit for bit.
#include <array>
#include <bit>

#include "board/board.hpp"
#include "poise/env/episode.hpp"
#include "poise/env/rig.hpp"
#include "poise/learn/tabular.hpp"

namespace {

constexpr std::uint64_t kSeed = 0;
constexpr int kEpisodes = 300;
constexpr poise::EpisodeSettings kEpisode = {.time_limit = 200};
constexpr poise::TabularSettings kSettings = {
    .shape = {.tilings = 8, .buckets = {4, 4, 4, 4}}, .rate = 0.3F, .trace_decay = 0.5F};

std::array<std::byte, 48 << 10> memory;

}  // namespace

bool board::run() {
  const poise::Rig rig;
  const auto ranges = rig.observation_ranges();
  poise::Arena arena(memory);
  poise::Tabular learner(arena, {ranges, rig.actions(), rig.reward_range()}, kSettings);
  if (!arena.fits()) return false;
  learner.reset(kSeed);

  Tally tally;
  poise::Episode<poise::Rig> episode;
  for (int number = 0; number < kEpisodes; ++number) {
    episode.start(rig, poise::random_for(kSeed, poise::Stream::kTraining, number));
    for (bool ended = false; !ended; tally.end_step()) {
      int action = 0;
      tally.count([&] { action = learner.act(episode.observation()); });
      const poise::Transition transition = episode.step(rig, kEpisode, action);
      tally.count([&] { learner.learn(transition); });
      ended = transition.ends_episode();
    }
    report("return_bits", std::bit_cast<std::uint32_t>(static_cast<float>(episode.total_reward())));
  }
  tally.report();
  return true;
}
