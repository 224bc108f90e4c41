// Learns to balance a pole, and prints how long each attempt lasts. The rig is simulated: for a
// real one, fill a poise::Transition from your sensors where loop() calls episode.step().
// It needs a 32-bit board with about 64 KB of free RAM.
#include <Poise.h>

const poise::Rig rig = poise::Rig().with_wider_starts(0.3f);
const auto ranges = rig.observation_ranges();
const poise::EpisodeSettings tenSeconds = {.time_limit = 500};

std::byte memory[56 * 1024];
poise::Arena arena(memory);
poise::Dqn<> learner(arena, {ranges, rig.actions(), rig.reward_range()},
                     {.shape = {.hidden = {16, 16}},
                      .optimizer = {.rate = 0.005f},
                      .replay = 600,
                      .target_period = 20,
                      .gap = 0.5f});

poise::Episode<poise::Rig> episode;
poise::Random starts;

void setup() {
  Serial.begin(115200);
  while (!arena.fits()) {
    Serial.println("The learner needs more memory.");
    delay(1000);
  }
  learner.reset(0);
  episode.start(rig, {starts.bits()});
}

void loop() {
  const int action = learner.act(episode.observation());
  const poise::Transition transition = episode.step(rig, tenSeconds, action);
  learner.learn(transition);

  if (transition.ends_episode()) {
    Serial.print("Steps balanced: ");
    Serial.println(episode.steps());
    episode.start(rig, {starts.bits()});
  }
}
