#include <zlib.h>

#include "govern/governed.hpp"
#include "govern/mounts.hpp"
#include "govern/state_file.hpp"
#include "support/files.hpp"

namespace poise::govern::test {
namespace {

struct SavedState : testing::Test, Governed {
  SavedState() {
    settings.interval_s = 10;
    named().cycles_per_day = 3;
  }

  fs::path budget = machine.root() / "var/lib/poise/ata-DISK.budget";
  fs::path learned = machine.root() / "var/lib/poise/ata-DISK.learned";

  static std::string bytes(const fs::path& path) { return read_file(path, 1 << 20); }

  void keep_state_on(const fs::path& device) {
    fs::create_symlink(device, machine.root() / "sys/dev/block/8:1");
    machine.mount_state_folder("8:1", "ext4 /dev/root");
  }

  /// How many sleeps it allows in the next hour.
  int cycles_left() {
    const int before = disk.sleeps;
    use_every(300, 12);
    return disk.sleeps - before;
  }
};

TEST_F(SavedState, TheBudgetSurvivesARestartACrashAndAPowerCut) {
  start();
  use_every(200, 1);
  start();
  use_every(200, 1);
  crash();
  start();
  EXPECT_EQ(status().cycles_used, 2);
  use_every(200, 1);
  crash();
  machine.reboot();
  start();
  EXPECT_EQ(cycles_left(), 0);
  run(24 * kHour);
  EXPECT_GT(cycles_left(), 0);
}

TEST_F(SavedState, RestartsNeitherFreeACycleEarlyNorHoldItLonger) {
  start();
  use_every(200, 1);
  for (int hour = 0; hour < 24; ++hour) {
    start();
    EXPECT_EQ(status().cycles_used, 1);
    use_every(60, 60);
  }
  use_every(60, 15);
  EXPECT_EQ(status().cycles_used, 0);
}

TEST_F(SavedState, ADiskIsNotSleptIfItsCycleCannotBeRecorded) {
  start();
  fs::remove_all(settings.state_dir);
  EXPECT_EQ(cycles_left(), 0);
  EXPECT_THAT(status().problem, HasSubstr("cannot write"));
}

TEST_F(SavedState, DamageIsSetAsideWithAWarningAndDoesNotRefillTheBudget) {
  start();
  governor.reset();
  const std::string sound = bytes(budget);
  std::string flipped = sound;
  flipped[100] ^= 1;
  for (const std::string& damaged : {flipped, sound.substr(0, 200), std::string()}) {
    machine.reboot();
    machine.logged.clear();
    write_file(budget, damaged);
    start();
    EXPECT_THAT(machine.logged, Contains(HasSubstr("set aside")));
    EXPECT_EQ(bytes(budget.string() + ".damaged"), damaged);
    EXPECT_EQ(cycles_left(), 0);
    start();
    EXPECT_EQ(cycles_left(), 0);
    governor.reset();
  }
  start();
  run(24 * kHour);
  EXPECT_GT(cycles_left(), 0);
}

TEST_F(SavedState, DamageToWhatWasLearnedLeavesTheBudgetAsItWas) {
  start();
  use_every(200, 1);
  governor.reset();
  machine.reboot();
  write_file(learned, "not what it was");
  start();
  EXPECT_THAT(machine.logged, ElementsAre(HasSubstr("set aside")));
  EXPECT_EQ(cycles_left(), 2);
}

TEST_F(SavedState, WhatWasLearnedIsUsedAfterAReboot) {
  settings.devices = {{.name = "sda", .cycles_per_day = 1000}};
  const auto first_timeout = [&] {
    governor.reset();
    machine.reboot();
    start();
    use_every(20, 1);
    return status().timeout_s.value_or(NAN);
  };
  const double untaught = first_timeout();
  use_every(1000, 30);
  EXPECT_LT(first_timeout(), untaught / 4);
  EXPECT_GE(status().totals.governed.sleeps, 30);
}

TEST_F(SavedState, TheDiscountOnUnusedCyclesIsKeptButTimeOffAddsNothingToIt) {
  Learned saved;
  for (int day = 0; day < 3; ++day) saved.policy.discount.update(day * power::kDay, 0, 27);
  const Nanos price = saved.policy.discount.of(kSecond);
  ASSERT_LT(price, kSecond / 2);
  power::CycleDiscount loaded = decode_learned(encode_learned(saved)).policy.discount;
  loaded.update(0, 0, 27);
  EXPECT_EQ(loaded.of(kSecond), price);
}

TEST_F(SavedState, WhatWasLearnedIsWrittenFourTimesADay) {
  start();
  std::set<std::string> versions;
  for (int hour = 0; hour < 23; ++hour) {
    use_every(600, 6);
    versions.insert(bytes(learned));
  }
  EXPECT_EQ(versions.size(), 4);
}

TEST_F(SavedState, AManagedDiskIsWrittenToOnlyWhileItIsInUse) {
  keep_state_on(disk.folder);
  start();
  const std::string first = bytes(budget) + bytes(learned);
  run(7 * kHour);
  EXPECT_EQ(disk.sleeps, 1);
  start();
  run(200);
  EXPECT_EQ(bytes(budget) + bytes(learned), first);
  EXPECT_EQ(status().cycles_used, 1);
  use_every(10, 1);
  EXPECT_NE(bytes(budget) + bytes(learned), first);
}

TEST_F(SavedState, OnAManagedDiskAPowerCutSpendsTheBudgetAndACleanStopDoesNot) {
  keep_state_on(disk.folder);
  start();
  use_every(200, 1);
  use_every(10, 1);
  governor.reset();
  machine.reboot();
  start();
  EXPECT_EQ(status().cycles_used, 1);
  crash();
  machine.reboot();
  start();
  EXPECT_EQ(cycles_left(), 0);
}

TEST_F(SavedState, AShutdownWhileTheStateFoldersDiskSleepsKeepsTheCount) {
  keep_state_on(disk.folder);
  start();
  run(200);
  start();
  governor.reset();
  machine.reboot();
  start();
  EXPECT_EQ(cycles_left(), 2);
}

TEST_F(SavedState, SoItDoesOnAnUnknownFileSystemAndForADiskThatHasGone) {
  machine.mount_state_folder("0:32", "overlay overlay");
  machine.plug("sdb", "ata-OTHER");
  settings.devices.push_back({.name = "ata-OTHER", .timeout_s = 100});
  start();
  run(200);
  machine.unplug("sdb", "ata-OTHER");
  run(10);
  governor.reset();
  machine.reboot();
  machine.plug("sdb", "ata-OTHER");
  start();
  EXPECT_EQ(status(0).cycles_used, 1);
  EXPECT_EQ(status(1).cycles_used, 1);
}

TEST_F(SavedState, ACountLeftByACleanStopIsNotTrustedOnceMoreCyclesHaveBeenUsed) {
  keep_state_on(machine.plug("sdb", "ata-OTHER").folder);
  settings.devices.push_back({.name = "ata-OTHER", .timeout_s = 100});
  start();
  run(200);
  governor.reset();
  start();
  EXPECT_EQ(cycles_left(), 2);
  crash();
  machine.reboot();
  start();
  EXPECT_EQ(cycles_left(), 0);
}

TEST_F(SavedState, ADiskThatIsFoundAsleepUsesNoCycle) {
  for (int restarts = 0; restarts < 4; ++restarts) {
    start();
    run(200);
    EXPECT_TRUE(status().asleep);
    if (restarts % 2 == 1) crash();
  }
  start();
  EXPECT_EQ(status().cycles_used, 1);
  EXPECT_EQ(status().totals.governed.sleeps, 1);
}

TEST_F(SavedState, TotalsStartAfreshWithAnotherBaselineOrModel) {
  const auto seconds_kept = [&] {
    start();
    const double seconds = status().totals.seconds;
    use_every(1000, 1);
    return seconds;
  };
  seconds_kept();
  named().timeout_s = 50;
  EXPECT_EQ(seconds_kept(), 1000);
  settings.baseline_s = 60;
  EXPECT_EQ(seconds_kept(), 0);
  named().model = power::load_device("nas");
  EXPECT_EQ(seconds_kept(), 1000);
  named().model->states[1].wake_j += 1;
  EXPECT_EQ(seconds_kept(), 0);
  EXPECT_EQ(status().cycles_used, 3);
  EXPECT_THAT(machine.logged, ElementsAre(HasSubstr("the baseline has changed"),
                                          HasSubstr("the model has changed")));
}

TEST_F(SavedState, MetricsOnAManagedDiskAreRefused) {
  keep_state_on(disk.folder);
  settings.prometheus = machine.root() / "var/poise.prom";
  EXPECT_THAT([&] { start(); }, refuses("would keep awake"));
}

TEST_F(SavedState, TheDisksUnderAFolderAreFoundThroughEveryLayer) {
  const fs::path& root = machine.root();
  const auto disks = [&] { return backing_of(root, root / "var/lib/poise").disks; };
  const auto link = [&](const fs::path& target, const fs::path& path) {
    fs::create_directories(path.parent_path());
    fs::create_symlink(target, path);
  };
  machine.add_partition(disk, "sda1");
  const fs::path second = machine.plug("sdb", "ata-SECOND").folder;
  const fs::path array = machine.plug("md0", "md-ARRAY").folder;
  EXPECT_FALSE(backing_of(root, root / "var").includes("sda"));

  link(disk.folder / "sda1", array / "slaves/sda1");
  keep_state_on(array);
  EXPECT_THAT(disks(), ElementsAre("md0", "sda"));

  link(disk.folder / "sda1", root / "sys/fs/btrfs/uuid/devices/sda1");
  link(second, root / "sys/fs/btrfs/uuid/devices/sdb");
  machine.mount_state_folder("0:30", "btrfs /dev/sdb");
  EXPECT_THAT(disks(), ElementsAre("sda", "sdb"));

  link(second, root / "sys/dev/block/8:16");
  put(root / "run/udev/data/b8:16", "I:1\nE:ID_FS_LABEL=tank");
  machine.mount_state_folder("0:31", "zfs tank/var");
  EXPECT_THAT(disks(), ElementsAre("sdb"));

  machine.mount_state_folder("0:32", "overlay overlay");
  EXPECT_TRUE(backing_of(root, root / "var").includes("sda"));
}

// As a release with a fault might write them. Loaded, they would index out of bounds or overflow.
TEST_F(SavedState, ValuesOutOfRangeAreDamageThoughTheChecksumIsRight) {
  const auto spoilt = [](const char* name, std::size_t at, std::size_t count) {
    std::string file = bytes(poise::test::kSourceDir / "tests/stored/governor" / name);
    file.replace(at, count, count, '\x7F').resize(file.size() - 4);
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), file.size());
    return file.append(reinterpret_cast<const char*>(&crc), 4);
  };
  const auto damage = testing::ThrowsMessage<DamagedState>(testing::HasSubstr("out of range"));
  for (const std::size_t at : {16, 24, 68}) {  // The time of boot, the phase and the cycles.
    const std::string file = spoilt("ata-DISK.budget", at, at == 68 ? 12 : 8);
    EXPECT_THAT([&] { decode_budget(file, {"", 0, 3 * power::kDay}); }, damage) << at;
  }
  for (const std::size_t at : {84, 92, 4300, 4756, 4764}) {  // One in each part of the learner.
    EXPECT_THAT([&] { decode_learned(spoilt("ata-DISK.learned", at, 8)); }, damage) << at;
  }
}

// They were written after examples/power/home-nas.csv, with the default settings.
TEST_F(SavedState, FilesOfVersion1StillOpen) {
  settings = {.devices = {{.name = "sda"}}};
  fs::copy(poise::test::kSourceDir / "tests/stored/governor", budget.parent_path());
  start();
  run(1);
  EXPECT_THAT(machine.logged, IsEmpty());
  EXPECT_EQ(status().cycles_used, 22);
  EXPECT_EQ(status().totals.governed.sleeps, 132);
  EXPECT_NEAR(status().totals.governed.energy_j, 386'874, 1);
  EXPECT_NEAR(status().timeout_s.value_or(NAN), 697.06, 0.01);
}

// The same file, as a governor with a baseline of 900 s saved it again.
TEST_F(SavedState, WhatWasLearnedInVersion2StillOpens) {
  settings = {.devices = {{.name = "sda"}}, .baseline_s = 900};
  fs::copy(poise::test::kSourceDir / "tests/stored/governor-2/ata-DISK.learned", learned);
  EXPECT_EQ(decode_learned(bytes(learned)).basis.value_or(Basis{}).baseline_s, 900);
  start();
  EXPECT_EQ(status().totals.governed.sleeps, 132);
}

}  // namespace
}  // namespace poise::govern::test
