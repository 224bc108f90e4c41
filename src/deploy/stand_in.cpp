#include "deploy/stand_in.hpp"

#include "train/external_episode.hpp"
#include "train/policy.hpp"

namespace poise::deploy {
namespace {

class StandIn final : public External {
 public:
  StandIn(const Config& config, const PolicyFile& original)
      : config_(config), original_(config, original) {}

  void reset(std::uint64_t seed, Stream /*purpose*/, float* observation) override {
    random_ = {seed};
    steps_ = 0;
    inputs_.assign(config_.ranges.size() + config_.episode.past_actions, 0);
    draw(observation);
  }

  ExternalStep step(int action, float* observation) override {
    constexpr int kEpisodeSteps = 100;
    int expected = 0;
    original_.act(inputs_.data(), 1, &expected);
    float* past = inputs_.data() + config_.ranges.size();
    remember_action(action, config_.described.actions, past, past, config_.episode.past_actions);
    draw(observation);
    return {action == expected ? 1.0F : 0.0F, false, ++steps_ == kEpisodeSteps};
  }

 private:
  void draw(float* observation) {
    const ExternalSettings& task = config_.described;
    if (task.states > 0) {
      *observation =
          static_cast<float>(task.first_state + static_cast<int>(random_.below(task.states)));
    } else {
      for (int i = 0; i < task.observations; ++i) observation[i] = config_.ranges[i].draw(random_);
    }
    encode_observation(task, observation, inputs_.data());
  }

  Config config_;
  Policy original_;
  Random random_;
  int steps_ = 0;
  std::vector<float> inputs_;
};

}  // namespace

std::shared_ptr<External> make_stand_in(const Config& config, const PolicyFile& original) {
  return std::make_shared<StandIn>(config, original);
}

}  // namespace poise::deploy
