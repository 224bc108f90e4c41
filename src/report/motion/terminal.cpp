#include "report/motion/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>

#include "support/files.hpp"

namespace poise::report {
namespace {

// The other screen, with no cursor and no wrapping. CAN first ends a sequence that a signal cut.
constexpr std::string_view kTakeOver = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[2J";
constexpr std::string_view kGiveBack = "\x18\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

// Signal handlers need these, and call only what is safe in one.
termios users_modes;
int screen_fd = -1;
std::atomic<bool> screen_cleared = false;
std::array<struct sigaction, NSIG> users_actions;

void write_to_screen(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(screen_fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd ready{screen_fd, POLLOUT, 0};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

void take_over() {
  termios modes = users_modes;
  modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  // Ctrl-S would freeze the picture, and with it the way out.
  modes.c_iflag &= ~static_cast<tcflag_t>(IXON);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  write_to_screen(kTakeOver);
  screen_cleared = true;
}

void give_back() {
  // From the background, the terminal is the shell's, and was given back on the way there.
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  if (foreground > 0 && foreground != getpgrp()) return;
  tcsetattr(STDIN_FILENO, TCSANOW, &users_modes);
  tcflush(STDIN_FILENO, TCIFLUSH);
  write_to_screen(kGiveBack);
}

void on_terminal_signal(int signal) {
  const int interrupted_errno = errno;
  if (signal == SIGCONT) {
    take_over();
  } else if (signal == SIGTSTP) {
    give_back();
    raise(SIGSTOP);
  } else {
    give_back();
    sigaction(signal, &users_actions[signal], nullptr);
    raise(signal);
  }
  errno = interrupted_errno;
}

template <class Visit>
void for_signals_that_end_or_stop(const Visit& visit) {
  constexpr std::array kOthers = {SIGKILL, SIGSTOP, SIGCHLD, SIGURG, SIGWINCH, SIGTTIN, SIGTTOU};
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    if (std::ranges::count(kOthers, signal) == 0) visit(signal);
  }
}

}  // namespace

std::vector<int> take_keys(std::string& bytes) {
  std::vector<int> keys;
  std::size_t at = 0;
  for (; at < bytes.size(); ++at) {
    if (bytes[at] != '\x1b') {
      keys.push_back(static_cast<unsigned char>(bytes[at]));
      continue;
    }
    if (at + 1 == bytes.size()) break;
    if (bytes[at + 1] != '[' && bytes[at + 1] != 'O') continue;
    const std::size_t last = bytes.find_first_not_of("0123456789;", at + 2);
    if (last == std::string::npos) break;
    if (bytes[last] >= 'A' && bytes[last] <= 'D') keys.push_back(kUpKey + bytes[last] - 'A');
    at = last;
  }
  bytes.erase(0, at);
  return keys;
}

bool Terminal::available() {
  return isatty(STDIN_FILENO) != 0 && (isatty(STDOUT_FILENO) != 0 || isatty(STDERR_FILENO) != 0);
}

Terminal::Terminal() {
  screen_fd = isatty(STDOUT_FILENO) != 0 ? STDOUT_FILENO : STDERR_FILENO;
  if (tcgetattr(STDIN_FILENO, &users_modes) != 0) throw_file_error("use", "the terminal");
  for_signals_that_end_or_stop([](int signal) {
    struct sigaction action {};
    action.sa_handler = on_terminal_signal;
    sigaction(signal, nullptr, &users_actions[signal]);
    if (users_actions[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  });
  take_over();
}

Terminal::~Terminal() {
  give_back();
  for_signals_that_end_or_stop(
      [](int signal) { sigaction(signal, &users_actions[signal], nullptr); });
}

Terminal::Size Terminal::size() const {
  winsize window{};
  ioctl(screen_fd, TIOCGWINSZ, &window);
  // A serial console reports no size.
  return window.ws_col > 0 && window.ws_row > 0 ? Size{window.ws_col, window.ws_row} : Size{80, 24};
}

bool Terminal::was_cleared() { return screen_cleared.exchange(false); }

void Terminal::write(std::string_view bytes) const { write_to_screen(bytes); }

std::vector<int> Terminal::keys(double seconds) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (poll(&input, 1, static_cast<int>(std::ceil(std::max(seconds, 0.0) * 1000))) <= 0) return {};
  std::array<char, 256> bytes;
  const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return {};
  if (count <= 0) return {kHungUp};
  unread_.append(bytes.data(), count);
  return take_keys(unread_);
}

}  // namespace poise::report
