#pragma once

#include <functional>
#include <string>

#include "support/stopwatch.hpp"

namespace poise::cli {

/// One line on standard error if that is a terminal, redrawn a few times a second and erased at
/// the end. A job that is over at once shows nothing.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(double share_done, const std::function<std::string()>& caption);
  void erase();

 private:
  bool on_terminal_;
  bool drawn_ = false;
  Stopwatch since_drawn_;
};

}  // namespace poise::cli
