#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace poise::cli {

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(double share_done, const std::function<std::string()>& caption) {
  constexpr int kCells = 20;
  if (!on_terminal_ || since_drawn_.seconds() < 0.1) return;
  since_drawn_ = {};
  drawn_ = true;
  const int filled = std::clamp(static_cast<int>(share_done * kCells), 0, kCells);
  std::string line = fmt::format("[{:<{}}] {}", std::string(filled, '#'), kCells, caption());
  // A line that wrapped could not be redrawn.
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line.resize(std::min<std::size_t>(line.size(), size.ws_col - 1));
  }
  std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
}

void ProgressBar::erase() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

}  // namespace poise::cli
