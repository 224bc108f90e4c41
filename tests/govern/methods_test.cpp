#include "govern/governed.hpp"

namespace poise::govern::test {
namespace {

struct KernelPm : testing::Test, Governed {
  KernelPm() { named().method = Method::kRuntimePm; }

  fs::path folder = disk.folder / "device/power";
  [[nodiscard]] std::string setting() const {
    return attribute(folder / "control") + ' ' + attribute(folder / "autosuspend_delay_ms");
  }
};

TEST_F(KernelPm, AllowsSuspensionOnlyAfterTheTimeoutAndRestoresOnExit) {
  start();
  run(99);
  EXPECT_EQ(setting(), "auto -1");
  run(1);
  EXPECT_EQ(setting(), "auto 3000");
  put(folder / "runtime_status", "suspended");
  const int commands = disk.commands;
  run(kHour);
  EXPECT_EQ(setting(), "auto 3600000");
  EXPECT_EQ(disk.commands, commands);
  put(folder / "runtime_status", "active");
  run(1);
  EXPECT_EQ(setting(), "auto -1");
  EXPECT_EQ(status().totals.unseen_wakeups, 1);
  governor.reset();
  EXPECT_EQ(setting(), "on 15000");
  EXPECT_EQ(disk.sleeps, 0);
}

TEST_F(KernelPm, ASleepCountsOnlyOnceItIsSeen) {
  start();
  use_every(kHour, 2);
  EXPECT_FALSE(status().asleep);
  EXPECT_EQ(status().cycles_used + status().totals.governed.sleeps, 0);
  EXPECT_EQ(status().totals.governed.energy_j, status().totals.always_on.energy_j);
  EXPECT_THAT(status().problem, HasSubstr("does not suspend it"));
  EXPECT_THAT(machine.logged, ElementsAre(HasSubstr("does not suspend it")));
  use_every(1, 1);
  EXPECT_EQ(setting(), "auto -1");
  run(200);
  put(folder / "runtime_status", "suspended");
  run(1);
  EXPECT_TRUE(status().asleep);
  EXPECT_EQ(status().cycles_used, 1);
  EXPECT_EQ(status().problem, "");
}

TEST_F(KernelPm, ASuspensionBetweenTwoPollsUsesACycle) {
  put(folder / "runtime_suspended_time", "70");
  start();
  run(100);
  put(folder / "runtime_suspended_time", "370");
  use_every(1, 1);
  EXPECT_EQ(status().cycles_used, 1);
  EXPECT_EQ(setting(), "auto -1");
}

TEST_F(KernelPm, TheOriginalSettingsOutliveACrash) {
  start();
  crash();
  put(folder / "control", "auto");
  put(folder / "autosuspend_delay_ms", "-1");
  start();
  governor.reset();
  EXPECT_EQ(setting(), "on 15000");
}

TEST_F(KernelPm, ASuspendedDeviceIsTakenOverOnlyOnceItWakes) {
  put(folder / "control", "auto");
  put(folder / "runtime_status", "suspended");
  start();
  run(10);
  EXPECT_EQ(setting(), "auto 15000");
  put(folder / "runtime_status", "active");
  use_every(1, 1);
  EXPECT_EQ(setting(), "auto -1");
}

TEST_F(KernelPm, SaysSoWhereItWouldSaveNothing) {
  put(disk.folder / "device/scsi_disk/0:0:0:0/manage_runtime_start_stop", "0");
  start();
  run(200);
  EXPECT_THAT(status().problem, HasSubstr("would leave it spinning"));
  governor.reset();
  put(folder / "autosuspend_delay_ms", "");
  start();
  run(200);
  EXPECT_EQ(status().problem, "its driver has no autosuspend");
  EXPECT_EQ(status().cycles_used, 0);
}

struct UsersCommands : testing::Test, Governed {
  UsersCommands() {
    named() = {.name = "wlan0",
               .method = Method::kCommand,
               .timeout_s = 5,
               .sleep = {"doze", "now"},
               .wake = {"rouse"}};
  }

  fs::path wireless = machine.add_wireless("wlan0");
  const std::string doze = "POISE_DEVICE=wlan0 POISE_ID=wlan0 POISE_STATE=off doze now";
  const std::string rouse = "POISE_DEVICE=wlan0 POISE_ID=wlan0 POISE_STATE=awake rouse";
};

TEST_F(UsersCommands, SleepAnInterfaceAndWakeItAtAPacketAndOnExit) {
  start();
  for (const char* counter : {"rx_packets", "tx_packets"}) {
    run(10);
    put(wireless / "statistics" / counter, "1");
  }
  run(10);
  governor.reset();
  EXPECT_THAT(machine.ran, ElementsAre(doze, rouse, doze, rouse, doze, rouse));
}

TEST_F(UsersCommands, AFailedWakeIsTriedAgainBeforeAnySleep) {
  machine.failing_program = "rouse";
  start();
  run(10);
  put(wireless / "statistics/rx_packets", "1");
  run(30);
  EXPECT_EQ(status().problem, "rouse failed");
  machine.failing_program.clear();
  run(40);
  EXPECT_THAT(machine.ran, ElementsAre(doze, rouse, rouse, doze));
}

TEST_F(UsersCommands, ADeviceThatACrashLeftAsleepIsWoken) {
  start();
  run(10);
  crash();
  machine.ran.clear();
  start();
  governor.reset();
  EXPECT_THAT(machine.ran, ElementsAre(rouse));
}

TEST_F(UsersCommands, UseACycleIfTheyFailButNotIfTheyCannotStart) {
  named().cycles_per_day = 2;
  machine.missing_program = "doze";
  start();
  run(kHour);
  EXPECT_THAT(status().problem, HasSubstr("cannot run doze"));
  crash();
  start();
  EXPECT_EQ(status().cycles_used, 0);
  EXPECT_THAT(machine.ran, IsEmpty());
  machine.failing_program = std::exchange(machine.missing_program, "");
  run(10);
  EXPECT_EQ(status().cycles_used, 1);
}

TEST_F(UsersCommands, FollowARenamedInterface) {
  start();
  fs::rename(wireless, wireless.parent_path() / "wlp2s0");
  machine.add_wireless("wlan0");
  run(10);
  EXPECT_THAT(machine.ran, ElementsAre(HasSubstr("POISE_DEVICE=wlp2s0 POISE_ID=wlan0")));
}

TEST_F(UsersCommands, WaitForADisksSelfTestToo) {
  named().name = "sda";
  disk.testing_itself = true;
  start();
  run(200);
  EXPECT_THAT(machine.ran, IsEmpty());
}

TEST_F(UsersCommands, AreEventsBesideAnotherMethod) {
  named().name = "sda";
  named().method = Method::kAta;
  machine.failing_program = "doze";
  start();
  run(30);
  EXPECT_TRUE(status().asleep);
  use_every(1, 1);
  EXPECT_EQ(disk.sleeps, 1);
  EXPECT_THAT(machine.ran, ElementsAre(HasSubstr("POISE_ID=ata-DISK POISE_STATE=standby doze"),
                                       HasSubstr("rouse")));
}

}  // namespace
}  // namespace poise::govern::test
