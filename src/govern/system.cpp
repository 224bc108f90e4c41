#include "govern/system.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <thread>

#include "measure/sensors/sysfs.hpp"
#include "support/files.hpp"

namespace poise::govern {
namespace {

Nanos read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

/// The child leads a process group, so that all that it starts can be ended with it.
pid_t spawn_group(Words command, Words variables) {
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  sigset_t defaults;
  sigfillset(&defaults);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, &attributes,
                                 pointers_to(command).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw NotStarted(error, std::generic_category(), "cannot run " + command[0]);
  return child;
}

}  // namespace

std::string attribute(const std::filesystem::path& path) { return measure::Attribute(path).text(); }

void sleep_until(Nanos boot) {
  const timespec time{boot / kSecond, boot % kSecond};
  clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &time, nullptr);
}

Clocks LinuxSystem::clocks() const {
  const Nanos running = read_clock(CLOCK_MONOTONIC);
  const Nanos boot = read_clock(CLOCK_BOOTTIME);
  return {.boot = boot, .suspended = boot - running, .wall = read_clock(CLOCK_REALTIME)};
}

void LinuxSystem::sg_io(const std::string& disk, sg_io_hdr& request) {
  const std::filesystem::path node = root() / "dev" / disk;
  struct stat found {};
  if (stat(node.c_str(), &found) != 0) throw_file_error("open", node);
  if (!S_ISBLK(found.st_mode) ||
      attribute(root() / "sys/class/block" / disk / "dev") !=
          fmt::format("{}:{}", major(found.st_rdev), minor(found.st_rdev))) {
    throw std::runtime_error(node.string() + " is not the block device that sysfs describes");
  }
  // Closing a descriptor that could write would make udev probe the disk, which wakes it.
  const int descriptor = open(node.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) throw_file_error("open", node);
  const int error = ioctl(descriptor, SG_IO, &request) == 0 ? 0 : errno;
  close(descriptor);
  errno = error;
  if (error != 0) throw_file_error("send a command to", node);
}

void LinuxSystem::run(const Words& command, const Words& variables) {
  const pid_t child = spawn_group(command, variables);
  const Nanos deadline = read_clock(CLOCK_MONOTONIC) + patience_;
  int status = 0;
  for (int pause_ms = 1; waitpid(child, &status, WNOHANG) == 0;
       pause_ms = std::min(2 * pause_ms, 100)) {
    if (read_clock(CLOCK_MONOTONIC) > deadline) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      throw std::runtime_error(
          fmt::format("{} was killed after {:g} s", command[0], power::to_seconds(patience_)));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  }
  if (status == 0) return;
  throw std::runtime_error(
      fmt::format("{} ended with status {}", command[0],
                  WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)));
}

std::future<void> LinuxSystem::start(std::function<void()> work) {
  return std::async(std::launch::async, std::move(work));
}

void LinuxSystem::log(const std::string& line) {
  std::fprintf(stderr, "poise: %s\n", line.c_str());
}

}  // namespace poise::govern
