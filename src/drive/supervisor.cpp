#include "drive/supervisor.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "support/files.hpp"

namespace poise::drive {
namespace {

bool tell(const Descriptor& socket, bool driving) {
  return send(*socket, &driving, 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

/// After a fork, so it makes only system calls.
[[noreturn]] void supervise(const Descriptor& socket, const std::vector<int>& duty_files,
                            double timeout_s) {
  constexpr int kAboveTheLoop = 60;
  // Its own session and name keep it out of what is aimed at the job or at "poise".
  setsid();
  prctl(PR_SET_NAME, "motor-guard");
  raise_priority(kAboveTheLoop);
  const auto cut = [&] {
    for (const int file : duty_files) std::ignore = pwrite(file, "0\n", 2, 0);
  };

  char driving = 0;
  bool tripped = false;
  tell(socket, false);
  while (true) {
    // Once tripped, it keeps cutting: a process that wakes may be half-way through a command.
    if (socket.wait(Clock::now() + duration_of(timeout_s)) != 0) {
      if (recv(*socket, &driving, 1, 0) <= 0) break;
    } else if (driving != 0 || tripped) {
      cut();
      if (!std::exchange(tripped, true)) tell(socket, false);
    }
  }
  cut();
  _exit(0);
}

}  // namespace

bool raise_priority(int priority) {
  const sched_param wanted = {priority};
  return sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &wanted) == 0;
}

Supervisor::Supervisor(const std::vector<int>& duty_files, double timeout_s) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_file_error("start", "the motor's supervisor");
  }
  socket_ = Descriptor(ends[0]);
  Descriptor theirs(ends[1]);

  // It is born with every signal blocked, and stays so.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  process_ = fork();
  if (process_ == 0) {
    close(*socket_);
    supervise(theirs, duty_files, timeout_s);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  theirs = Descriptor();
  char ready = 0;
  if (process_ < 0 || recv(*socket_, &ready, 1, 0) != 1) {
    throw_file_error("start", "the motor's supervisor");
  }
}

Supervisor::~Supervisor() {
  shutdown(*socket_, SHUT_RDWR);
  waitpid(process_, nullptr, 0);
}

void Supervisor::feed() const {
  if (!tell(socket_, true)) throw Fault("the motor's supervisor is gone");
}

void Supervisor::stand_by() const noexcept { tell(socket_, false); }

void Supervisor::check() const {
  char news = 0;
  const ssize_t size = recv(*socket_, &news, 1, MSG_DONTWAIT | MSG_PEEK);
  if (size == 1) throw Fault("the supervisor stopped the motor: a command came late");
  if (size == 0 || errno != EAGAIN) throw Fault("the motor's supervisor is gone");
}

}  // namespace poise::drive
