#include "gpu/launcher.hpp"

#include <stdexcept>

#include "host_device.hpp"
#include "support/parallel.hpp"
#include "testing.hpp"

namespace poise::gpu {
namespace {

/// Answers each job with its own number of steps, and fails a launch that has a job of none.
struct EchoDevice final : HostDevice {
  EchoDevice() : HostDevice({}, {}) {}

  void run(std::span<const Job> jobs, std::span<Report> reports) override {
    EXPECT_EQ(++running, 1);
    largest = std::max(largest, jobs.size());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    --running;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (jobs[i].steps == 0) throw std::runtime_error("the launch failed");
      reports[i].counts.steps = jobs[i].steps;
    }
  }

  std::atomic<int> running = 0;
  std::size_t largest = 0;
};

Job job_of(std::int64_t steps) { return {.world = CartPole{}, .steps = steps}; }

TEST(Launcher, GathersJobsAndGivesEachThreadItsOwnReport) {
  constexpr int kThreads = 40;
  EchoDevice device;
  Launcher launcher(device);
  share_out(1000, kThreads, [&](WorkQueue& queue) {
    launcher.enrol(1);
    while (const auto item = queue.next()) {
      EXPECT_EQ(launcher.run(job_of(*item + 1)).counts.steps, *item + 1);
    }
    launcher.enrol(-1);
  });
  EXPECT_GT(device.largest, 1U);
}

TEST(Launcher, AFailureComesOutAndAnAbsentAgentHoldsNobodyUp) {
  EchoDevice device;
  Launcher launcher(device);
  launcher.enrol(2);
  EXPECT_THROW(launcher.run(job_of(0)), std::runtime_error);
  EXPECT_EQ(launcher.run(job_of(7)).counts.steps, 7);
}

}  // namespace
}  // namespace poise::gpu
