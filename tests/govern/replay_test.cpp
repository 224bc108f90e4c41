#include "govern/governed.hpp"
#include "power/workloads.hpp"

namespace poise::govern::test {
namespace {

using power::test::Periods;

/// Each period's start, length, state reached and timeouts.
struct Decisions {
  std::vector<std::vector<Nanos>> all;

  void add(const power::Decision& period) {
    all.push_back({period.start, period.length, period.state});
    all.back().insert(all.back().end(), period.timeouts.begin(), period.timeouts.end());
  }
};

struct Replay : testing::Test, Governed {
  /// The governor sees only counters and the disk only commands. Requests wait for transitions.
  power::Outcome govern(const Periods& periods, const power::Device& model, Decisions& decisions) {
    settings.devices = {{.name = "sda", .model = model}};
    power::Provider queue(model);
    disk.on_sleep = [&] {
      const auto state = std::ranges::find(model.state_names, disk.state);
      queue.enter(static_cast<int>(state - model.state_names.begin()), machine.time.boot);
    };
    start([&](const std::string&, const power::Decision& period) { decisions.add(period); });
    bool in_flight = false;
    for (auto next = periods.begin(); next != periods.end() || in_flight;) {
      machine.pass(power::to_nanos(settings.interval_s));
      bool used = in_flight;
      for (; next != periods.end() && next->start <= machine.time.boot; ++next) {
        queue.serve(*next);
        used = used || next->end > 0;
      }
      if (used) {
        in_flight = queue.free_at() > machine.time.boot;
        disk.state = "active";
        disk.stat.set(FakeStat::kInFlight, in_flight ? 1 : 0);
        if (!in_flight) disk.use();
      }
      governor->poll();
    }
    return queue.outcome();
  }

  void expect_the_simulators_decisions(const fs::path& trace, const power::Device& model) {
    Periods periods;
    power::read_trace(trace, {}, [&](std::span<const power::BusyPeriod> batch) {
      periods.insert(periods.end(), batch.begin(), batch.end());
    });
    Decisions simulated;
    const auto watch = [&](const power::Run&, power::PolicyKind kind) -> power::DecisionSink {
      if (kind != power::PolicyKind::kLearn) return {};
      return [&](const power::Decision& period) { simulated.add(period); };
    };
    const power::Run simulation = power::test::run(
        periods, model, {.policies = {power::PolicyKind::kLearn}, .poll_s = settings.interval_s},
        watch);
    const power::Outcome& expected = simulation.results[0].outcome;

    Decisions governed;
    const power::Outcome outcome = govern(periods, model, governed);
    EXPECT_GT(outcome.wakeups, 20);
    EXPECT_EQ(governed.all, simulated.all);
    EXPECT_EQ(outcome.wakeups, expected.wakeups);
    EXPECT_EQ(outcome.energy_j, expected.energy_j);
    EXPECT_THAT(machine.logged, IsEmpty());
    // Its own estimate knows neither how long requests take nor when they came within an interval.
    EXPECT_NEAR(status().totals.governed.energy_j / expected.energy_j, 1, 0.03);
  }

  const fs::path sample = poise::test::kSourceDir / "examples/power/home-nas.csv";
};

TEST_F(Replay, TheSampleWeekGivesTheSimulatorsDecisions) {
  expect_the_simulators_decisions(sample, power::load_device("nas"));
}

TEST_F(Replay, SoItDoesWithTwoSleepStatesAndAnotherInterval) {
  settings.interval_s = 7;
  expect_the_simulators_decisions(sample, three_state_disk());
}

TEST_F(Replay, TheFixedTimeoutsEnergyIsEstimatedAlongside) {
  start();
  run(1000);
  // The model idles at 2.8 W and sleeps at 0.25 W. A cycle is 360 J in 18 s.
  const double cycle_j = 360 - 18 * 0.25;
  EXPECT_NEAR(status().totals.governed.energy_j, 100 * 2.8 + 900 * 0.25 + cycle_j, 1e-6);
  EXPECT_NEAR(status().totals.baseline.energy_j, 600 * 2.8 + 400 * 0.25 + cycle_j, 1e-6);
  EXPECT_NEAR(status().totals.always_on.energy_j, 2800, 1e-6);
}

struct RealWeek : Replay, testing::WithParamInterface<const char*> {};

TEST_P(RealWeek, GivesTheSimulatorsDecisions) {
  const fs::path trace = poise::test::kSharedDir / "power/traces" / GetParam();
  if (!fs::exists(trace)) GTEST_SKIP() << "needs " << trace << ", which is not ours to ship";
  expect_the_simulators_decisions(trace, power::load_device("nas"));
}

INSTANTIATE_TEST_SUITE_P(Shared, RealWeek,
                         testing::Values("hp_workstation_week.csv", "msr_rsrch_1.csv",
                                         "msr_wdev_1.csv"));

}  // namespace
}  // namespace poise::govern::test
