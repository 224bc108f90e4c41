#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "govern/fake_disk.hpp"
#include "govern/system.hpp"
#include "support/scratch_folder.hpp"

namespace poise::govern::test {

namespace fs = std::filesystem;

struct DiskKind {
  bool ata = true;
  bool spinning = true;
  int stat_fields = 17;
};

struct OwnedRoot {
  // On a disk, waiting for the governor's syncs would take most of a test's time.
  ScratchFolder scratch = (setenv("TMPDIR", "/dev/shm", 1), ScratchFolder());
};

/// Trees of sysfs, proc and dev in a scratch folder, with disks and a clock that a test controls.
/// The folder itself counts as being in memory.
class FakeMachine final : private OwnedRoot, public System {
 public:
  FakeMachine() : System(fs::canonical(scratch.path())) {
    for (const char* folder :
         {"sys/class/block", "sys/class/net", "sys/dev/block", "dev/disk/by-id", "var/lib/poise"}) {
      fs::create_directories(root() / folder);
    }
    mount_state_folder("0:1", "tmpfs tmpfs");
    reboot();
  }

  Clocks time;
  Words logged;
  Words explained;
  Words ran;  ///< Each command, after its variables.
  std::string failing_program;
  std::string missing_program;
  /// While it is set, work waits in `stalled`.
  bool stalls = false;
  std::vector<std::packaged_task<void()>> stalled;

  void pass(Nanos span) {
    time.boot += span;
    time.wall += span;
  }

  void reboot() {
    time.boot = time.suspended = 0;
    fs::remove_all(root() / "run/poise");
    fs::create_directories(root() / "run/poise");
    put(root() / "proc/sys/kernel/random/boot_id", fmt::format("{:036}", ++serial_));
  }

  void mount_state_folder(const std::string& number, const std::string& type_and_source) {
    put(root() / "proc/self/mountinfo",
        fmt::format("1 0 0:1 / / rw - tmpfs tmpfs rw\n2 1 {} / {} rw shared:1 - {} rw", number,
                    (root() / "var").string(), type_and_source));
  }

  FakeDisk& plug(const std::string& kernel, const std::string& id, DiskKind kind = {}) {
    const fs::path folder = root() / "sys/devices" / kernel;
    put(folder / "diskseq", std::to_string(++serial_));
    put(folder / "queue/rotational", kind.spinning ? "1" : "0");
    put(folder / "queue/iostats", "1");
    put(folder / "device/vendor", kind.ata ? "ATA     " : "SEAGATE ");
    put(folder / "device/scsi_disk/0:0:0:0/manage_runtime_start_stop", "1");
    add_runtime_pm(folder);
    add_block_links(folder);
    fs::create_symlink("../../" + kernel, root() / "dev/disk/by-id" / id);
    return *(disks_[kernel] = std::make_unique<FakeDisk>(folder, kind.ata, kind.stat_fields));
  }

  FakeStat add_partition(const FakeDisk& disk, const std::string& kernel) {
    put(disk.folder / kernel / "partition", "1");
    add_block_links(disk.folder / kernel);
    return {disk.folder / kernel / "stat", 17};
  }

  void unplug(const std::string& kernel, const std::string& id) {
    const fs::path folder = root() / "sys/devices" / kernel;
    put(folder / "stat", "");  // Reading an open file of a device that has gone gives nothing.
    for (const fs::path& path : {folder, root() / "sys/class/block" / kernel,
                                 root() / "dev" / kernel, root() / "dev/disk/by-id" / id}) {
      fs::remove_all(path);
    }
    disks_.erase(kernel);
  }

  /// Gives its folder.
  fs::path add_wireless(const std::string& name) {
    fs::path folder = root() / "sys/class/net" / name;
    put(folder / "ifindex", std::to_string(++serial_));
    put(folder / "phy80211/name", "phy0");
    put(folder / "statistics/rx_packets", "0");
    put(folder / "statistics/tx_packets", "0");
    add_runtime_pm(folder);
    return folder;
  }

  [[nodiscard]] Clocks clocks() const override { return time; }
  void sg_io(const std::string& disk, sg_io_hdr& request) override {
    disks_.at(disk)->answer(request);
  }
  void run(const Words& command, const Words& variables) override {
    if (command[0] == missing_program)
      throw NotStarted(ENOENT, std::generic_category(), "cannot run " + command[0]);
    ran.push_back(fmt::format("{} {}", fmt::join(variables, " "), fmt::join(command, " ")));
    if (command[0] == failing_program) throw std::runtime_error(command[0] + " failed");
  }
  std::future<void> start(std::function<void()> work) override {
    std::packaged_task<void()> task(std::move(work));
    std::future<void> done = task.get_future();
    stalls ? stalled.push_back(std::move(task)) : task();
    return done;
  }
  void log(const std::string& line) override { logged.push_back(line); }
  void explain(const std::string& line) override { explained.push_back(line); }

 private:
  static void add_runtime_pm(const fs::path& folder) {
    put(folder / "device/power/control", "on");
    put(folder / "device/power/autosuspend_delay_ms", "15000");
    put(folder / "device/power/runtime_status", "active");
  }

  void add_block_links(const fs::path& folder) {
    fs::create_symlink(folder, root() / "sys/class/block" / folder.filename());
    put(root() / "dev" / folder.filename(), "");
  }

  std::map<std::string, std::unique_ptr<FakeDisk>> disks_;
  int serial_ = 0;
};

}  // namespace poise::govern::test
