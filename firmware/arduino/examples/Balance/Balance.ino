// Learns to balance a pole, and prints how long each attempt lasts. The rig is simulated: for a
// real one, fill a poise::Transition from your sensors where loop() calls episode.step().
// It needs a 32-bit board with about 64 KB of free RAM.
#include <Poise.h>

// Each member that you leave out keeps its default. A rig with a delay or encoders also needs
// past_actions: the delay in periods, rounded up, and one more for encoders.
constexpr poise::RigSettings settings = {.period_s = 0.02f};
constexpr poise::EpisodeSettings attempt = {.time_limit = 500, .past_actions = 0};

const poise::Rig rig = poise::Rig(settings).with_wider_starts(0.3f);
const auto ranges = poise::input_ranges<attempt.past_actions>(rig.observation_ranges());

std::byte memory[56 * 1024 + attempt.past_actions * 6 * 1024];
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
    Serial.print("The learner needs more memory, in bytes: ");
    Serial.println(static_cast<int>(arena.bytes_needed()));
    delay(1000);
  }
  learner.reset(0);
  episode.start(rig, {starts.bits()});
}

void loop() {
  const int action = learner.act(episode.observation());
  const poise::Transition transition = episode.step(rig, attempt, action);
  learner.learn(transition);

  if (transition.ends_episode()) {
    Serial.print("Steps balanced: ");
    Serial.println(episode.steps());
    episode.start(rig, {starts.bits()});
  }
}
