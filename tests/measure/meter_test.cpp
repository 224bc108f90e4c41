#include "measure/meter.hpp"

#include <atomic>
#include <future>

#include "measure/log.hpp"
#include "measure/poller.hpp"
#include "measure/sensors/process.hpp"
#include "testing.hpp"

namespace poise::measure {
namespace {

using namespace std::chrono_literals;

class FakeSensor : public Sensor {
 public:
  FakeSensor(Channel channel, std::function<double()> value) : value_(std::move(value)) {
    may_block = channel.method != Method::kCounter;
    channels = {std::move(channel)};
  }
  void read(std::span<double> values) override { values[0] = value_(); }

 private:
  std::function<double()> value_;
};

std::shared_ptr<Sensor> rail(std::function<double()> value, Method method = Method::kSampled,
                             double period_s = 0) {
  return std::make_shared<FakeSensor>(Channel{Kind::kPower, "rail", Role::kInput, method, period_s},
                                      std::move(value));
}

Meter meter_of(const MeterOptions& options, std::vector<std::shared_ptr<Sensor>> sensors) {
  return {options, {.sensors = std::move(sensors)}, std::make_shared<ThisProcess>()};
}

auto has_note(const char* text) { return testing::Contains(testing::HasSubstr(text)); }

TEST(Poller, ASensorThatHangsIsPassedOverUntilItAnswers) {
  std::promise<void> release;
  const auto calls = std::make_shared<std::atomic<int>>(0);
  Poller poller(0.05);
  poller.add(rail([] { return 1; }), 0);
  poller.add(rail([calls, released = release.get_future().share()] {
               ++*calls;
               released.wait();
               return 2;
             }),
             1);
  poller.add(rail([] { return 3; }), 2);
  std::vector<double> row(3);
  for (int i = 0; i < 5; ++i) poller.poll(row);
  EXPECT_THAT(row, testing::ElementsAre(1, 0, 3));
  EXPECT_EQ(*calls, 1);
  release.set_value();
  while (row[1] == 0) poller.poll(row);
  EXPECT_EQ(row[1], 2);
}

TEST(Meter, MeasuresAndEndsThoughASensorNeverAnswers) {
  std::promise<void> release;
  const auto hangs = [released = release.get_future().share()] {
    released.wait();
    return 0;
  };
  Meter meter = meter_of({.interval_s = 0.02},
                         {std::make_shared<FakeSensor>(Channel{Kind::kTemperature, "dead"}, hangs),
                          rail([] { return 4; })});
  meter.start();
  std::this_thread::sleep_for(250ms);
  const Cost cost = meter.stop();
  EXPECT_NEAR(cost.mean_power_w.value_or(0), 4, 1e-9);
  EXPECT_TRUE(cost.energy_j);
}

TEST(Meter, ACounterIsReadAtTheEdgesEachTime) {
  double joules = 100;
  Meter meter = meter_of({.interval_s = 60}, {rail([&] { return joules; }, Method::kCounter)});
  for (const double spent : {3, 5}) {
    joules += 1000;
    meter.start();
    joules += spent;
    EXPECT_EQ(meter.stop().energy_j, spent);
  }
  EXPECT_THROW(meter.stop(), std::logic_error);
}

TEST(Meter, ARunShorterThanThePeriodHasNoEnergyAndSaysWhatToDo) {
  Meter meter = meter_of({}, {rail([] { return 4; }, Method::kSampled, 100)});
  meter.start();
  const Cost cost = meter.stop();
  EXPECT_FALSE(cost.energy_j || cost.mean_power_w || cost.sound);
  EXPECT_THAT(cost.notes, has_note("shorter than the sensor's period of 100 s"));
  EXPECT_THAT(cost.notes, has_note("--repeat"));
}

TEST(Meter, RepeatsUntilTheBatchesAgree) {
  std::atomic<double> joules = 0;
  Meter meter = meter_of({.interval_s = 0.01},
                         {rail([&] { return joules.load(); }, Method::kCounter, 0.001)});
  const auto work_of = [&](std::function<double()> energy) {
    return [&joules, energy = std::move(energy)] {
      joules += energy();
      std::this_thread::sleep_for(11ms);
      return true;
    };
  };
  const Cost steady = meter.repeat(work_of([] { return 2; }));
  EXPECT_EQ(steady.runs, 5);
  EXPECT_EQ(steady.energy_j, 10);
  EXPECT_TRUE(steady.sound);

  int run = 0;
  const Cost erratic = meter.repeat(work_of([&] { return ++run % 2 == 0 ? 1 : 3; }));
  EXPECT_EQ(erratic.runs, 20);
  EXPECT_FALSE(erratic.sound);
  EXPECT_NEAR(erratic.energy_spread_j.value_or(Spread{}).deviation, 1.026, 1e-3);
  EXPECT_NEAR(erratic.energy_spread_j.value_or(Spread{}).margin, 0.480, 1e-3);
  EXPECT_EQ(meter.repeat([] { return false; }).runs, 1);
}

TEST(Meter, IdlePowerIsMeasuredFirst) {
  std::atomic<double> watts = 1.5;
  Meter meter =
      meter_of({.interval_s = 0.005, .idle_s = 0.05}, {rail([&] { return watts.load(); })});
  meter.measure_idle();
  watts = 4;
  meter.start();
  EXPECT_NEAR(meter.stop().idle_power_w.value_or(0), 1.5, 1e-9);
}

TEST(Meter, ItsTelemetryReadsBackAsTheSameEnergy) {
  const test::ScratchDir dir;
  std::atomic<double> joules = 0;
  Meter meter =
      meter_of({.interval_s = 0.005}, {rail([&] { return joules += 0.25; }, Method::kCounter)});
  meter.start(dir / "telemetry.csv");
  std::this_thread::sleep_for(50ms);
  const Cost live = meter.stop();
  const Cost logged = read_log(dir / "telemetry.csv", {});
  EXPECT_EQ(logged.samples, live.samples);
  EXPECT_NEAR(logged.energy_j.value_or(0), live.energy_j.value_or(1), 1e-6);
  EXPECT_NEAR(logged.started_unix_s.value_or(0), live.started_unix_s.value_or(1), 1e-5);
}

TEST(Meter, AFullDiskCostsTheTelemetryButNotTheRun) {
  Meter meter = meter_of({}, {});
  meter.start("/dev/full");
  EXPECT_THAT(meter.stop().notes, has_note("telemetry is incomplete"));
}

}  // namespace
}  // namespace poise::measure
