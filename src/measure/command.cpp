#include "measure/command.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <memory>

#include "measure/sensors/process.hpp"
#include "measure/threads.hpp"

namespace poise::measure {
namespace {

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&signals, signal);
  return signals;
}

pid_t spawn(Command& command, const sigset_t& mask) {
  std::vector<char*> arguments;
  arguments.reserve(command.words.size() + 1);
  for (std::string& word : command.words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (command.output_to_stderr)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw StartError(error, std::generic_category(), "cannot run " + command.words[0]);
  return child;
}

struct Ending {
  int status = 0;
  bool signalled = false;
};

Ending await(pid_t child, const sigset_t& signals, ChildProcesses& processes) {
  Ending ending;
  int status = 0;
  rusage usage{};
  while (wait4(child, &status, WNOHANG, &usage) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&signals, &info);
    if (signal < 0 || signal == SIGCHLD) continue;
    ending.signalled = true;
    // The terminal sends Ctrl-C to the child as well, and a second one often means "give up".
    const bool from_keyboard = info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (!from_keyboard) kill(child, signal);
  }
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
  };
  processes.ended(seconds(usage.ru_utime) + seconds(usage.ru_stime),
                  usage.ru_maxrss * std::uint64_t{1024});
  ending.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return ending;
}

}  // namespace

CommandResult measure_command(Command command, const MeterOptions& options) {
  const sigset_t signals = awaited_signals();
  const auto processes = std::make_shared<ChildProcesses>();
  // NVML starts threads of its own, which must not take the signals either.
  const Machine machine = [&] {
    const BlockedSignals inherited(signals);
    return find_sensors(system_root(), options.gpus);
  }();
  Meter meter(options, machine, processes);
  meter.measure_idle();

  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the exit status would be lost.
  const BlockedSignals blocked(signals);
  CommandResult result;
  const auto run = [&] {
    const pid_t child = spawn(command, blocked.before());
    processes->started(child);
    const Ending ending = await(child, signals, *processes);
    result.status = ending.status;
    return ending.status == 0 && !ending.signalled;
  };
  if (options.repeats()) {
    result.cost = meter.repeat(run, command.telemetry);
  } else {
    meter.start(command.telemetry);
    run();
    result.cost = meter.stop();
  }
  // A signal that came as the child ended must not cost the report.
  for (const timespec at_once{}; sigtimedwait(&signals, nullptr, &at_once) > 0;) {
  }
  return result;
}

}  // namespace poise::measure
