#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "govern/drive.hpp"
#include "govern/governed.hpp"

namespace {

std::string node_in_disguise;
std::function<void(int descriptor, sg_io_hdr&)> take_sg_io;

}  // namespace

extern "C" int __real_stat(const char* path, struct stat* found);

extern "C" int __wrap_stat(const char* path, struct stat* found) {
  const int result = __real_stat(path, found);
  if (path == node_in_disguise) {
    found->st_mode = S_IFBLK;
    found->st_rdev = makedev(8, 0);
  }
  return result;
}

/// Nothing is passed on to the kernel.
extern "C" int __wrap_ioctl(int descriptor, unsigned long code, sg_io_hdr* request) {
  if (code != SG_IO) return -1;
  take_sg_io(descriptor, *request);
  return 0;
}

namespace poise::govern::test {
namespace {

TEST(RealSgIo, OpensOnlyTheRightBlockDeviceAndNeverForWriting) {
  FakeMachine machine;
  FakeDisk& disk = machine.plug("sda", "ata-DISK");
  take_sg_io = [&](int descriptor, sg_io_hdr& request) {
    EXPECT_EQ(fcntl(descriptor, F_GETFL) & (O_ACCMODE | O_NONBLOCK), O_RDONLY | O_NONBLOCK);
    disk.answer(request);
  };
  LinuxSystem real(machine.root());
  const auto stop = [&] { Drive(real, "sda", true).enter(Depth::kStandby); };
  const auto is_refused =
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("is not the block device"));
  put(disk.folder / "dev", "8:0");
  EXPECT_THAT(stop, is_refused);
  node_in_disguise = machine.root() / "dev/sda";
  stop();
  put(disk.folder / "dev", "8:16");
  EXPECT_THAT(stop, is_refused);
  EXPECT_EQ(disk.sleeps, 1);
}

TEST(RealCommands, ThatCannotStartAreToldFromThoseThatFail) {
#ifdef POISE_EMULATED
  GTEST_SKIP() << "QEMU's vfork shares no memory, so posix_spawn cannot hear of a failed exec";
#endif
  EXPECT_THROW(LinuxSystem("/").run({"/no/such/program"}, {}), NotStarted);
}

TEST(RealCommands, AreKilledWhenTheyHangAndReportedWhenTheyFail) {
  const auto failure = [](const Words& command, Nanos patience = kNever) -> std::string {
    try {
      LinuxSystem("/", patience).run(command, {});
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(failure({"true"}), "");
  EXPECT_EQ(failure({"false"}), "false ended with status 1");
  EXPECT_EQ(failure({"sleep", "1000"}, kSecond / 100), "sleep was killed after 0.01 s");
}

}  // namespace
}  // namespace poise::govern::test
