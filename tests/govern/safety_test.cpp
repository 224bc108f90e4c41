#include "govern/governed.hpp"

namespace poise::govern::test {
namespace {

struct Safety : testing::Test, Governed {};

TEST_F(Safety, WithNoDeviceNamedItOnlyObserves) {
  machine.plug("sdb", "ata-FLASH", {.spinning = false});
  const fs::path wireless = machine.add_wireless("wlan0");
  settings.devices.clear();
  start();
  FakeDisk& later = machine.plug("sdc", "ata-LATER");
  use_every(kHour, 3);
  EXPECT_EQ(disk.commands + later.commands, 0);
  EXPECT_EQ(attribute(wireless / "device/power/control"), "on");
  ASSERT_EQ(governor->status().size(), 3);
  EXPECT_THAT((Words{status(0).id, status(1).id, status(2).id}),
              ElementsAre("ata-DISK", "wlan0", "ata-LATER"));
  EXPECT_EQ(status().totals.governed.sleeps, 3);
  EXPECT_LT(status().totals.governed.energy_j, status().totals.always_on.energy_j / 2);
  governor.reset();
  EXPECT_TRUE(fs::is_empty(settings.state_dir));
}

TEST_F(Safety, ObservingOverrulesANamedDevicesMethod) {
  named().sleep = {"hook"};
  settings.observe = true;
  start();
  run(200);
  EXPECT_TRUE(status().asleep);
  EXPECT_EQ(disk.commands, 0);
  EXPECT_THAT(machine.ran, IsEmpty());
}

TEST_F(Safety, ADiskThatIsNotNamedIsLeftAlone) {
  FakeDisk& other = machine.plug("sdb", "ata-OTHER");
  start();
  run(kHour);
  EXPECT_EQ(disk.sleeps, 1);
  EXPECT_EQ(other.commands, 0);
}

TEST_F(Safety, ASpinningDiskAlwaysHasABudget) {
  machine.plug("sdb", "scsi-SAS", {.ata = false});
  const auto budget = [&](const DeviceSettings& device) {
    settings.devices = {device};
    start();
    return status().cycles_per_day;
  };
  power::Device unworn = power::load_device("nas");
  unworn.cycles_per_day = power::kNoBudget;
  unworn.states[1].wears = false;
  EXPECT_EQ(budget({.name = "sda"}), 27);
  EXPECT_EQ(budget({.name = "sdb"}), 5);
  EXPECT_EQ(budget({.name = "sda", .rated_cycles = 600'000}), 328);
  EXPECT_EQ(budget({.name = "sda", .rated_cycles = 600'000, .cycles_per_day = 3}), 3);
  EXPECT_EQ(budget({.name = "sda", .model = unworn}), 5);
  EXPECT_THAT(machine.explained,
              ElementsAre("ata-DISK: a budget of 27 cycles a day, from the model nas",
                          HasSubstr("assumed rating of 10000"), HasSubstr("its rated 600000"),
                          HasSubstr("as given"), HasSubstr("assumed rating of 10000")));
}

TEST_F(Safety, APeriodicWakerGetsNoMoreThanTheBudgetInAny24Hours) {
  settings.interval_s = 10;
  named().cycles_per_day = 5;
  std::vector<Nanos> times;
  disk.on_sleep = [&] { times.push_back(machine.time.boot); };
  start();
  use_every(600, 300);
  ASSERT_GT(times.size(), 10);
  for (std::size_t at = 5; at < times.size(); ++at) {
    EXPECT_GE(times[at] - times[at - 5], power::kDay);
  }
}

TEST_F(Safety, ItLearnsNotToSleepBetweenTheCallsOfAPeriodicWaker) {
  settings.interval_s = 10;
  settings.devices = {{.name = "sda", .cycles_per_day = 1000}};
  start();
  use_every(130, 20);
  const int while_learning = disk.sleeps;
  use_every(130, 200);
  EXPECT_EQ(disk.sleeps, while_learning);
  run(kHour);
  EXPECT_EQ(disk.sleeps, while_learning + 1);
}

TEST_F(Safety, ItLearnsWhatToAddToAMinimumTimeout) {
  settings.interval_s = 10;
  settings.devices = {{.name = "sda", .min_timeout_s = 600, .cycles_per_day = 1000}};
  double earliest_s = INFINITY;
  disk.on_sleep = [&] { earliest_s = std::min(earliest_s, status().idle_s); };
  start();
  // Long enough to pay for a sleep at once, but not for one after ten minutes.
  use_every(700, 20);
  const int while_learning = disk.sleeps;
  use_every(700, 50);
  EXPECT_EQ(disk.sleeps, while_learning);
  use_every(3000, 50);
  EXPECT_EQ(disk.sleeps, while_learning + 50);
  EXPECT_GE(earliest_s, 600);
  EXPECT_LT(status().timeout_s.value_or(NAN), 630);
}

TEST_F(Safety, AMinimumTimeoutBindsAFixedOneToo) {
  for (const double minimum_s : {40, 300}) {
    named().min_timeout_s = minimum_s;
    start();
    use_every(400, 1);
    EXPECT_EQ(status().timeout_s, std::max(100.0, minimum_s));
  }
}

TEST_F(Safety, LimitsThatRuleOutSleepAreNamed) {
  const auto problem = [&](const DeviceSettings& device) {
    settings.devices = {device};
    start();
    run(kHour);
    EXPECT_THAT(machine.logged, Contains(HasSubstr(status().problem)));
    return status().problem;
  };
  EXPECT_THAT(problem({.name = "sda", .rated_cycles = 600}), HasSubstr("budget is 0"));
  EXPECT_THAT(problem({.name = "sda", .max_latency_s = 17}), HasSubstr("no sleep state"));
  EXPECT_EQ(disk.sleeps, 0);
}

TEST_F(Safety, EveryKindOfRequestCounts) {
  start();
  for (const int field : {FakeStat::kWrites, FakeStat::kDiscards, FakeStat::kFlushes}) {
    run(90);
    disk.stat.add(field);
  }
  run(90);
  disk.stat.add(FakeStat::kReads);
  disk.stat.add(FakeStat::kSectorsRead, 8);
  run(100);
  EXPECT_EQ(disk.sleeps, 0);
  run(1);
  EXPECT_EQ(disk.sleeps, 1);
}

TEST_F(Safety, ARequestInFlightKeepsItAwake) {
  start();
  disk.stat.set(FakeStat::kInFlight, 1);
  run(kHour);
  EXPECT_EQ(disk.sleeps, 0);
}

TEST_F(Safety, ARequestThatComesDuringTheLastChecksCallsTheSleepOff) {
  disk.intercept = [&](const std::string& purpose, sg_io_hdr&) {
    if (purpose == "self-test") disk.stat.set(FakeStat::kInFlight, 1);
    return false;
  };
  start();
  run(200);
  EXPECT_EQ(disk.sleeps, 0);
  EXPECT_EQ(status().cycles_used, 0);
}

TEST_F(Safety, APartitionStandsForItsDiskAndBothAreWatched) {
  FakeStat partition = machine.add_partition(disk, "sda1");
  named().name = "/dev/sda1";
  start();
  EXPECT_EQ(status().id, "ata-DISK");
  use_every(90, 3);
  partition.add(FakeStat::kWrites);
  run(90);
  EXPECT_EQ(disk.sleeps, 0);
  run(30);
  EXPECT_EQ(disk.sleeps, 1);
}

TEST_F(Safety, TemperaturePollsThatCountAsReadsAreNoUse) {
  const auto sleeps_under_polling = [&] {
    start();
    for (int minute = 0; minute < 3; ++minute) {
      disk.stat.add(FakeStat::kReads, 2);
      disk.stat.add(FakeStat::kSectorsRead);
      run(60);
    }
    return std::exchange(disk.sleeps, 0);
  };
  EXPECT_EQ(sleeps_under_polling(), 1);
  disk.use();
  put(disk.folder / "queue/iostats_passthrough", "0");  // Then the reads are real.
  EXPECT_EQ(sleeps_under_polling(), 0);
}

TEST_F(Safety, ASelfTestRunsToItsEnd) {
  FakeDisk& sas = machine.plug("sdb", "scsi-SAS", {.ata = false});
  settings.devices.push_back({.name = "sdb", .timeout_s = 100});
  disk.testing_itself = sas.testing_itself = true;
  start();
  run(kHour);
  EXPECT_EQ(disk.sleeps + sas.sleeps, 0);
  EXPECT_EQ(status(1).problem, "a self-test is running");
  disk.testing_itself = sas.testing_itself = false;
  run(60);
  EXPECT_EQ(disk.sleeps + sas.sleeps, 2);
}

TEST_F(Safety, ADiskWithAccountingOffIsNeverSlept) {
  put(disk.folder / "queue/iostats", "0");
  start();
  run(200);
  EXPECT_THAT(status().problem, HasSubstr("queue/iostats is 0"));
  put(disk.folder / "queue/iostats", "1");
  run(30);
  EXPECT_EQ(status().problem, "");
  put(disk.folder / "queue/iostats", "0");
  run(kHour);
  EXPECT_THAT(status().problem, HasSubstr("queue/iostats is 0"));
  EXPECT_EQ(disk.sleeps, 0);
}

TEST_F(Safety, ADiskThatIsAsleepIsAskedOnlyForItsState) {
  disk.state = "standby";
  start();
  run(kHour);
  governor.reset();
  EXPECT_GT(disk.commands, 0);
  EXPECT_EQ(disk.woken_by_questions + disk.sleeps, 0);
}

TEST_F(Safety, ADiskThatTheKernelHasSuspendedIsNotEvenOpened) {
  put(disk.folder / "device/power/runtime_status", "suspended");
  start();
  run(kHour);
  EXPECT_TRUE(status().asleep);
  governor.reset();
  EXPECT_EQ(disk.commands, 0);
}

TEST_F(Safety, ADiskThatDoesNotTellItsStateIsNotSlept) {
  Words asked;
  disk.intercept = [&](const std::string& purpose, sg_io_hdr&) {
    asked.push_back(purpose);
    return true;
  };
  start();
  run(200);
  EXPECT_THAT(asked, testing::Each("state"));
  EXPECT_THAT(status().problem, HasSubstr("does not report its power state"));
}

TEST_F(Safety, AWakeUpThatTheCountersMissIsNoticed) {
  settings.check_interval_s = 20;
  start();
  run(1000);
  disk.state = "active";
  run(20);
  EXPECT_FALSE(status().asleep);
  EXPECT_EQ(status().totals.unseen_wakeups, 1);
  run(100);
  EXPECT_EQ(disk.state, "standby");
  EXPECT_EQ(status().cycles_used, 2);
}

TEST_F(Safety, SettingsThatDoNotSuitADeviceAreRefusedBeforeAnyCommand) {
  FakeDisk& sas = machine.plug("sdb", "scsi-SAS", {.ata = false});
  machine.plug("sdc", "ata-FLASH", {.spinning = false});
  machine.add_wireless("wlan0");
  const auto adding = [&](const DeviceSettings& device) {
    settings.devices = {{.name = "sda"}, device};
    return [&] { start(); };
  };
  EXPECT_THAT(adding({.name = "sdb", .method = Method::kRuntimePm}), refuses("a plain stop"));
  EXPECT_THAT(adding({.name = "sdc"}), refuses("needs a model"));
  EXPECT_THAT(adding({.name = "wlan0"}), refuses("is no SATA, SAS or USB disk"));
  EXPECT_THAT(adding({.name = "ata-DISK"}), refuses("the same device"));
  EXPECT_EQ(disk.commands + sas.commands, 0);
}

}  // namespace
}  // namespace poise::govern::test
