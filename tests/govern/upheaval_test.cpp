#include "govern/governed.hpp"

namespace poise::govern::test {
namespace {

struct Upheaval : testing::Test, Governed {};

TEST_F(Upheaval, ADiskIsGovernedFromWhenItIsPluggedIn) {
  named().name = "/dev/disk/by-id/ata-LATER";
  start();
  run(100);
  EXPECT_THAT(machine.logged, ElementsAre(HasSubstr("not plugged in")));
  FakeDisk& later = machine.plug("sdb", "ata-LATER");
  run(130);
  EXPECT_EQ(later.sleeps, 1);
  EXPECT_EQ(disk.commands, 0);
}

TEST_F(Upheaval, ADiskKeepsItsBudgetUnderANewNameAndItsSuccessorIsLeftAlone) {
  named().name = "sda";
  start();
  use_every(200, 2);
  machine.unplug("sda", "ata-DISK");
  FakeDisk& successor = machine.plug("sda", "ata-STRANGER");
  run(200);
  EXPECT_EQ(status().state, "unwatched");
  FakeDisk& back = machine.plug("sdc", "ata-DISK");
  run(200);
  EXPECT_EQ(successor.commands, 0);
  EXPECT_EQ(back.sleeps, 1);
  EXPECT_EQ(status().kernel, "sdc");
  EXPECT_EQ(status().cycles_used, 3);
}

TEST_F(Upheaval, ADiskThatWasReplacedInPlaceIsNotTakenForTheOldOne) {
  start();
  run(99);
  const int commands = disk.commands;
  put(disk.folder / "diskseq", "999");
  fs::remove(machine.root() / "dev/disk/by-id/ata-DISK");
  run(200);
  EXPECT_EQ(disk.commands, commands);
}

TEST_F(Upheaval, AnObservationOutlivesUnplugging) {
  settings.devices.clear();
  start();
  use_every(1000, 10);
  const DeviceStatus before = status();
  machine.unplug("sda", "ata-DISK");
  run(100);
  EXPECT_THAT(shown_status(status_json(governor->status(), settings, 0), 0, false),
              testing::ContainsRegex("unwatched +- +- +2.78 h "));
  machine.plug("sdb", "ata-DISK");
  run(10);
  EXPECT_EQ(status().kernel, "sdb");
  EXPECT_EQ(status().totals.seconds, 10'001);
  EXPECT_EQ(status().totals.governed.sleeps, before.totals.governed.sleeps);
  EXPECT_EQ(status().cycles_used, 10);
}

TEST_F(Upheaval, PartitionsMayComeAndGo) {
  machine.add_partition(disk, "sda1");
  settings.observe = true;
  start();
  use_every(200, 1);
  put(disk.folder / "sda1/stat", "");
  fs::remove_all(disk.folder / "sda1");
  FakeStat added = machine.add_partition(disk, "sda2");
  use_every(200, 1);
  EXPECT_THAT(machine.logged, IsEmpty());
  EXPECT_EQ(status().totals.seconds, 400);
  // But for the partition's counters, this would pass for a SMART command.
  for (FakeStat* stat : {&disk.stat, &added}) stat->add(FakeStat::kReads);
  run(1);
  EXPECT_FALSE(status().asleep);
}

TEST_F(Upheaval, CountersMayWrapOnAnyKernel) {
  for (const int fields : {11, 15, 17}) {
    const std::string kernel = fmt::format("sd{}", static_cast<char>('a' + fields));
    FakeDisk& old = machine.plug(kernel, "ata-" + kernel, {.stat_fields = fields});
    old.stat.set(FakeStat::kWrites, fields == 11 ? UINT32_MAX : UINT64_MAX);
    named().name = kernel;
    start();
    run(90);
    old.stat.set(FakeStat::kWrites, 0);
    run(100);
    EXPECT_EQ(old.sleeps, 0);
    run(1);
    EXPECT_EQ(old.sleeps, 1);
  }
}

TEST_F(Upheaval, SettingTheClockMovesNoTimeoutAndFreesNoCycle) {
  named().cycles_per_day = 1;
  start();
  machine.time.wall += 400 * power::kDay;
  run(99);
  EXPECT_EQ(disk.sleeps, 0);
  machine.time.wall -= 300 * power::kDay;
  run(1);
  EXPECT_EQ(disk.sleeps, 1);
  machine.time.wall += 10 * power::kDay + 5000 * kSecond;
  start();
  use_every(200, 3);
  EXPECT_EQ(disk.sleeps, 1);
}

TEST_F(Upheaval, ASystemSuspendIsNoIdlePeriodAndTheDiskIsSleptAgain) {
  int periods = 0;
  start([&](const std::string&, const power::Decision&) { ++periods; });
  run(200);
  machine.pass(power::kDay / 3);
  machine.time.suspended += power::kDay / 3;
  disk.state = "active";
  run(100);
  EXPECT_EQ(disk.sleeps, 1);
  run(1);
  EXPECT_EQ(disk.sleeps, 2);
  EXPECT_EQ(periods, 0);
  EXPECT_NEAR(status().totals.seconds, 300, 1);
}

}  // namespace
}  // namespace poise::govern::test
