#include "govern/drive.hpp"

#include "govern/governed.hpp"

namespace poise::govern::test {
namespace {

struct Commands : testing::Test, Governed {
  /// What an ATA disk's state is taken to be when it replies so.
  std::optional<Depth> ata_depth(const std::function<void(sg_io_hdr&)>& reply) {
    disk.intercept = [&](const std::string&, sg_io_hdr& request) {
      reply(request);
      return true;
    };
    return Drive(machine, "sda", true).depth();
  }
  std::optional<Depth> ata_depth(const Bytes& sense) {
    return ata_depth([&](sg_io_hdr& request) { FakeDisk::reply_with_sense(request, sense); });
  }
};

auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<std::runtime_error>(HasSubstr(text));
}

TEST_F(Commands, SataUsbAndSasEachGetTheirOwnStandby) {
  FakeDisk& sas = machine.plug("sdb", "scsi-SAS", {.ata = false});
  FakeDisk& usb = machine.plug("sdc", "usb-BRIDGE");
  put(usb.folder / "device/vendor", "JMicron");
  fs::create_directory(machine.root() / "sys/devices/usb1");
  fs::rename(usb.folder, machine.root() / "sys/devices/usb1/sdc");
  fs::create_symlink("usb1/sdc", usb.folder);
  settings.devices.push_back({.name = "/dev/disk/by-id/scsi-SAS", .timeout_s = 100});
  settings.devices.push_back({.name = "sdc", .timeout_s = 100});
  start();
  run(99);
  EXPECT_EQ(disk.sleeps + sas.sleeps + usb.sleeps, 0);
  run(1);
  EXPECT_THAT((Words{disk.state, sas.state, usb.state}), testing::Each("standby"));
  EXPECT_EQ(status(1).method, Method::kScsi);
}

TEST_F(Commands, StepDownThroughIdleCAndOnlyStandbyUsesACycle) {
  FakeDisk& sas = machine.plug("sdb", "scsi-SAS", {.ata = false});
  settings.devices = {{.name = "sda", .model = three_state_disk()},
                      {.name = "sdb", .model = three_state_disk()}};
  Words states;
  disk.on_sleep = [&] { states.push_back(fmt::format("{} {}", disk.state, status().cycles_used)); };
  start();
  run(2 * kHour);
  EXPECT_THAT(states, ElementsAre("idle_c 0", "standby 0"));
  EXPECT_EQ(status().cycles_used, 1);
  EXPECT_EQ(sas.sleeps, 2);
  EXPECT_EQ(sas.state, "standby");
  EXPECT_EQ(disk.woken_by_questions + sas.woken_by_questions, 0);
}

TEST_F(Commands, AStateBelowStandbyIsNeverUsed) {
  settings.devices = {{.name = "sda", .model = power::load_device("fujitsu")}};
  start();
  run(kHour);
  EXPECT_EQ(status().state, "standby");
  EXPECT_EQ(disk.sleeps, 1);
  EXPECT_THAT(machine.explained, Contains(HasSubstr("state 'sleep' is left out")));
}

TEST_F(Commands, EveryAtaPowerModeIsKnown) {
  const std::map<std::uint8_t, Depth> modes = {
      {0x00, Depth::kStandby}, {0x01, Depth::kStandbyY}, {0x40, Depth::kStandby},
      {0x41, Depth::kActive},  {0x80, Depth::kActive},   {0x81, Depth::kIdleA},
      {0x82, Depth::kIdleB},   {0x83, Depth::kIdleC},    {0xFF, Depth::kActive}};
  for (const auto& [count, depth] : modes) {
    EXPECT_EQ(ata_depth(FakeDisk::ata_registers(count)), depth);
    EXPECT_EQ(ata_depth({0x70, 0, 1, 0, 0x50, 0x40, count, 10, 0, 0, 0, 0, 0, 0x1D}), depth);
  }
}

TEST_F(Commands, ScsiLowPowerOfNoStatedKindCountsAsStandby) {
  FakeDisk& sas = machine.plug("sdb", "scsi-SAS", {.ata = false});
  const auto depth = [&](const Bytes& sense) {
    sas.intercept = [&](const std::string&, sg_io_hdr& request) {
      std::ranges::copy(sense, static_cast<std::uint8_t*>(request.dxferp));
      return true;
    };
    return Drive(machine, "sdb", false).depth();
  };
  EXPECT_EQ(depth({0x72, 0, 0x5E, 0x00}), Depth::kStandby);
  EXPECT_EQ(depth({0x72, 0, 0x5E, 0x01}), Depth::kIdleA);
  EXPECT_EQ(depth({0x72, 0, 0x5E, 0x02}), Depth::kStandby);
  EXPECT_EQ(depth({0x72, 0, 0x5E, 0x41}), Depth::kActive);
  EXPECT_EQ(depth({0x72, 2, 0x04, 0x02}), Depth::kStandby);
  EXPECT_EQ(depth({}), std::nullopt);
}

TEST_F(Commands, NoSenseMeansUnknownAndNotStandby) {
  EXPECT_EQ(ata_depth([](sg_io_hdr&) {}), std::nullopt);
  EXPECT_EQ(ata_depth({0x72, 5, 0x20, 0}), std::nullopt);
}

TEST_F(Commands, EachKindOfFailureIsDecoded) {
  EXPECT_THAT([&] { ata_depth(FakeDisk::ata_registers(0, 0x51)); }, fails_with("ATA status 51"));
  EXPECT_THAT([&] { ata_depth(FakeDisk::ata_registers(0, 0x58)); }, fails_with("ATA status 58"));
  EXPECT_THAT([&] { ata_depth({0x72, 4, 0x44, 0}); }, fails_with("sense 04/44/00"));
  EXPECT_THAT([&] { ata_depth([](sg_io_hdr& r) { r.status = 8; }); }, fails_with("status 08"));
  EXPECT_THAT([&] { ata_depth([](sg_io_hdr& r) { r.host_status = 3; }); }, fails_with("host 03"));
  EXPECT_THAT([&] { ata_depth([](sg_io_hdr& r) { r.driver_status = 6; }); },
              fails_with("driver 06"));
}

TEST_F(Commands, AFailedStandbyIsLoggedOnceAndTriedAgainEachMinute) {
  int refusals = 0;
  disk.intercept = [&](const std::string& purpose, sg_io_hdr& request) {
    if (purpose != "standby" || refusals == 3) return false;
    ++refusals;
    FakeDisk::reply_with_sense(request, {0x72, 0x0B, 0, 0});
    return true;
  };
  start();
  run(279);
  EXPECT_FALSE(status().asleep);
  EXPECT_THAT(machine.logged, ElementsAre(HasSubstr("refused to enter standby (sense 0B/00/00")));
  run(1);
  EXPECT_EQ(disk.state, "standby");
  EXPECT_EQ(status().problem, "");
  EXPECT_EQ(status().cycles_used, 1);
}

TEST_F(Commands, ADiskThatIgnoresStandbyIsFoundOut) {
  disk.ignores_sleep = true;
  start();
  run(170);
  EXPECT_FALSE(status().asleep);
  EXPECT_EQ(status().totals.unseen_wakeups, 1);
}

TEST_F(Commands, OneSlowDiskHoldsUpNoOther) {
  FakeDisk& other = machine.plug("sdb", "ata-OTHER");
  settings.devices.push_back({.name = "sdb", .timeout_s = 110});
  start();
  machine.stalls = true;
  run(100);
  machine.stalls = false;
  run(20);
  EXPECT_EQ(other.sleeps, 1);
  EXPECT_EQ(disk.sleeps, 0);
  machine.stalled.at(0)();
  run(1);
  EXPECT_TRUE(status().asleep);
}

}  // namespace
}  // namespace poise::govern::test
