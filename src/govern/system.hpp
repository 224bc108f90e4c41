#pragma once

#include <scsi/sg.h>

#include <filesystem>
#include <functional>
#include <future>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "poise/power/ladder.hpp"

/// The Linux governor: it polls devices' counters and drives the simulator's policies with them.
namespace poise::govern {

using power::kNever;
using power::kSecond;
using power::Nanos;
using Words = std::vector<std::string>;

struct Clocks {
  Nanos boot = 0;       ///< Since the system started. It never steps, and counts through a suspend.
  Nanos suspended = 0;  ///< How much of that was spent suspended.
  Nanos wall = 0;       ///< Since 1970, as far as the system knows.
};

/// A program could not be started, so it has done nothing.
class NotStarted : public std::system_error {
  using std::system_error::system_error;
};

/// All that the governor does to the machine beyond files, which are under `root`.
class System {
 public:
  explicit System(std::filesystem::path root) : root_(std::move(root)) {}
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }

  [[nodiscard]] virtual Clocks clocks() const = 0;
  /// Sends a command to the disk with this kernel name. Throws if it cannot be sent.
  virtual void sg_io(const std::string& disk, sg_io_hdr& request) = 0;
  /// Runs a program with `variables` (NAME=VALUE) added to its environment. Throws if it fails.
  virtual void run(const Words& command, const Words& variables) = 0;
  /// Begins work that may block, so that one slow device holds up no other.
  virtual std::future<void> start(std::function<void()> work) = 0;
  virtual void log(const std::string& line) = 0;
  /// Logs what is no trouble: how a device has been set up.
  virtual void explain(const std::string& line) { log(line); }

 private:
  std::filesystem::path root_;
};

class LinuxSystem final : public System {
 public:
  /// A command that runs for longer than `patience` is killed.
  explicit LinuxSystem(std::filesystem::path root, Nanos patience = 60 * kSecond)
      : System(std::move(root)), patience_(patience) {}

  [[nodiscard]] Clocks clocks() const override;
  void sg_io(const std::string& disk, sg_io_hdr& request) override;
  void run(const Words& command, const Words& variables) override;
  std::future<void> start(std::function<void()> work) override;
  void log(const std::string& line) override;

 private:
  Nanos patience_;
};

/// On Clocks::boot. A signal cuts it short.
void sleep_until(Nanos boot);

/// The first line of a small kernel file; empty if it cannot be read.
std::string attribute(const std::filesystem::path& path);

}  // namespace poise::govern
