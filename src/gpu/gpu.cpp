#include "gpu/gpu.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include "support/error.hpp"
#include "support/module.hpp"
#include "train/environment.hpp"

namespace poise::gpu {
namespace {

constexpr std::size_t whole_lines(std::size_t bytes) {
  return (bytes + Arena::kAlignment - 1) / Arena::kAlignment * Arena::kAlignment;
}

/// The bytes of each of a learner's arenas in a block.
struct Footprint {
  std::size_t fast;
  std::size_t overflow;
  std::size_t bulk;

  Footprint(const Config& config, const DeviceFacts& device) {
    // Only addresses matter here, and nothing is written.
    const std::size_t room = (device.shared_bytes - kDeskBytes) & -Arena::kAlignment;
    ArenaMemory memory(room + Arena::kAlignment, "");
    Arena beyond;
    Arena within({memory.arena().take<std::byte>(room), room}, &beyond);
    Arena replay;
    const OwnedTask task(config);
    [[maybe_unused]] const Dqn<> learner(within, replay, *task, config.dqn_settings());
    const auto taken = [](const Arena& arena) {
      return whole_lines(arena.bytes_needed() - Arena().bytes_needed());
    };
    fast = taken(within);
    overflow = taken(beyond);
    bulk = taken(replay);
  }

  /// The saved state is never larger than the arenas and the desk that it is from.
  [[nodiscard]] std::size_t saved_at_most() const { return kDeskBytes + fast + overflow; }
  [[nodiscard]] std::size_t total() const { return saved_at_most() + kPlayBytes + overflow + bulk; }
};

[[noreturn]] void throw_too_large(const Footprint& footprint, const DeviceFacts& device) {
  constexpr double kGigabyte = 1e9;
  throw InputError(
      "cannot get the {:.3g} GB that an agent needs on the {} ({:.3g} GB are ours to use); lower "
      "dqn.replay, dqn.hidden or dqn.batch",
      static_cast<double>(footprint.total()) / kGigabyte, device.name,
      static_cast<double>(device.memory_bytes) / kGigabyte);
}

class GpuAgent final : public Agent {
 public:
  GpuAgent(Device& device, Launcher& launcher, std::unique_ptr<Agent> home, const Config& config)
      : device_(device),
        launcher_(launcher),
        home_(std::move(home)),
        task_(config),
        memory_(nullptr, Release{&device}),
        training_{.kind = Job::Kind::kTrain,
                  .world = make_training_environment(config),
                  .episode = training_episode(config),
                  .task = *task_,
                  .dqn = config.dqn_settings(),
                  .seed = static_cast<std::uint64_t>(config.seed),
                  .memory = allocate(Footprint(config, device.facts())),
                  .ticks = device.facts().job_ticks} {
    count_at_home();
    launcher_.enrol(1);
  }

  ~GpuAgent() override { launcher_.enrol(-1); }

  void train(std::span<Agent* const> /*group*/, std::int64_t steps,
             std::int64_t last_episode) override {
    training_.steps = steps;
    training_.last_episode = last_episode;
    const Report report = run(training_);
    state_ = rows_ = Newest::kOnDevice;
    counts_ = report.counts;
    valuations_ += report.valuations;
    for (const Ending& end : std::span(report.endings).first(report.ended)) {
      finished.push_back(
          {end.episode, end.step, end.length, end.total_reward, end.epsilon, end.loss});
    }
  }

  [[nodiscard]] bool paces_itself() const override { return true; }

  Score play(const Config& config, const Actor& /*actor*/, const EpisodeSet& episodes) override {
    Job job = training_;
    job.world = make_environment(config);
    job.episode = config.episode;
    job.seed = episodes.seed;
    job.stream = episodes.stream;
    Score score;
    while (score.episodes < episodes.count) {
      job.first = episodes.first + score.episodes;
      job.count =
          static_cast<int>(std::min<std::int64_t>(episodes.count - score.episodes, kMaxEndings));
      for (const Ending& end : play_out(job)) {
        score += Score::of_episode(end.total_reward, end.length, end.succeeded);
      }
    }
    return score;
  }

  void act(const float* inputs, int count, int* actions) override {
    fetch_state();
    home_->act(inputs, count, actions);
  }

  [[nodiscard]] std::int64_t steps() const override { return counts_.steps; }
  [[nodiscard]] std::int64_t episodes() const override { return counts_.episodes; }
  [[nodiscard]] std::int64_t updates() const override { return counts_.updates; }
  [[nodiscard]] std::int64_t valuations() const override { return valuations_; }
  [[nodiscard]] bool diverged() const override { return counts_.diverged; }
  [[nodiscard]] int threads() const override { return 1; }
  [[nodiscard]] std::string_view kernels() const override { return device_.facts().name; }

  void visit_policy(TensorVisitor& visit) override {
    fetch_state();
    home_->visit_policy(visit);
  }

  void policy_replaced() override {
    home_->policy_replaced();
    state_ = Newest::kAtHome;
  }

  void visit_state(TensorVisitor& visit) override {
    fetch_state();
    if (rows_ == Newest::kOnDevice) {
      const Tensor rows = replay_rows();
      device_.download(training_.memory.bulk.data(), rows.bytes(), rows.layout.data);
      rows_ = Newest::kInBoth;
    }
    home_->visit_state(visit);
  }

  void restored() override {
    home_->restored();
    state_ = rows_ = Newest::kAtHome;
    count_at_home();
  }

 private:
  enum class Newest { kAtHome, kOnDevice, kInBoth };
  static constexpr std::string_view kReplayRows = "replay.rows";

  struct Release {
    Device* device;
    void operator()(std::byte* memory) const { device->release(memory); }
  };

  AgentMemory allocate(const Footprint& footprint) {
    memory_.reset(device_.allocate(footprint.total()));
    if (!memory_) throw_too_large(footprint, device_.facts());
    Arena arena({memory_.get(), footprint.total()});
    const auto take = [&](std::size_t bytes) {
      return std::span(arena.take<std::byte>(bytes), bytes);
    };
    return {take(for_each_saved([](char*, std::size_t, std::size_t) {})), take(kPlayBytes),
            take(footprint.overflow), take(footprint.bulk), footprint.fast};
  }

  void count_at_home() {
    counts_ = {home_->steps(), home_->episodes(), home_->updates(), home_->diverged()};
    valuations_ = 0;
  }

  /// Calls function(start, bytes, offset) for each stretch of the state at home, with its place in
  /// AgentMemory::saved. Returns the size of that.
  template <class Function>
  std::size_t for_each_saved(const Function& function) const {
    std::size_t offset = 0;
    TensorVisitor visit([&](const Tensor& tensor) {
      if (tensor.name == kReplayRows) return;
      tensor.for_each_stretch([&](char* start, std::size_t bytes) {
        function(start, bytes, offset);
        offset += bytes;
      });
      offset = saved_size(offset);
    });
    home_->visit_state(visit);
    return offset;
  }

  [[nodiscard]] Tensor replay_rows() const {
    const auto tensors = tensors_of(std::bind_front(&Agent::visit_state, home_.get()));
    return *std::ranges::find(tensors, kReplayRows, &Tensor::name);
  }

  /// All but the replay's rows, which a policy does not need.
  void fetch_state() {
    if (state_ != Newest::kOnDevice) return;
    std::vector<char> saved(training_.memory.saved.size());
    device_.download(training_.memory.saved.data(), saved.size(), saved.data());
    for_each_saved([&](char* start, std::size_t bytes, std::size_t offset) {
      std::memcpy(start, &saved[offset], bytes);
    });
    state_ = Newest::kInBoth;
  }

  void send_what_is_newer() {
    if (state_ == Newest::kAtHome) {
      std::vector<char> saved(training_.memory.saved.size());
      for_each_saved([&](const char* start, std::size_t bytes, std::size_t offset) {
        std::memcpy(&saved[offset], start, bytes);
      });
      device_.upload(saved.data(), saved.size(), training_.memory.saved.data());
      state_ = Newest::kInBoth;
    }
    if (rows_ == Newest::kAtHome) {
      const Tensor rows = replay_rows();
      device_.upload(rows.layout.data, rows.bytes(), training_.memory.bulk.data());
      rows_ = Newest::kInBoth;
    }
  }

  Report run(const Job& job) {
    send_what_is_newer();
    const Report report = launcher_.run(job);
    if (report.saved_bytes != job.memory.saved.size()) {
      throw std::runtime_error("the CUDA module is not from this build; run `make cuda` again");
    }
    return report;
  }

  /// Threads report in any order. This gives the CPU's, so that sums come out the same.
  std::vector<Ending> play_out(Job job) {
    std::vector<Ending> endings;
    for (job.kind = Job::Kind::kStartPlaying; std::ssize(endings) < job.count;
         job.kind = Job::Kind::kGoOnPlaying) {
      const Report report = run(job);
      endings.insert(endings.end(), report.endings.begin(), report.endings.begin() + report.ended);
    }
    std::ranges::sort(endings, {},
                      [](const Ending& end) { return std::pair(end.length, end.episode); });
    return endings;
  }

  Device& device_;
  Launcher& launcher_;
  std::unique_ptr<Agent> home_;
  OwnedTask task_;
  std::unique_ptr<std::byte, Release> memory_;
  Job training_;

  Newest state_ = Newest::kAtHome;
  Newest rows_ = Newest::kAtHome;
  Counts counts_{};
  std::int64_t valuations_ = 0;
};

Device& open_device() {
  constexpr const char* kModule = "poise-cuda.so";
  if (!has_module(kModule)) {
    throw InputError("this build has no CUDA module; run `make cuda`, or use --backend auto");
  }
  std::string problem;
  Device* const device =
      module_function<decltype(poise_open_device)>(kModule, "poise_open_device")(problem);
  if (device == nullptr) throw InputError("cannot use a GPU: {}; use --backend auto", problem);
  return *device;
}

}  // namespace

Gpu& Gpu::get() {
  static Gpu gpu(open_device());
  return gpu;
}

int Gpu::agents_at_once(const Config& config) const {
  // Jobs differ in length. With several to a multiprocessor, few are idle at a launch's end.
  constexpr int kAgentsPerMultiprocessor = 8;
  const Footprint footprint(config, facts());
  const std::uint64_t fitting = facts().memory_bytes / footprint.total();
  if (fitting == 0) throw_too_large(footprint, facts());
  return static_cast<int>(
      std::min<std::uint64_t>(fitting, kAgentsPerMultiprocessor * facts().multiprocessors));
}

std::unique_ptr<Agent> Gpu::adopt(std::unique_ptr<Agent> home, const Config& config) {
  return std::make_unique<GpuAgent>(device_, launcher_, std::move(home), config);
}

}  // namespace poise::gpu
