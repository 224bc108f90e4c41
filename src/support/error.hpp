#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace poise {

/// A fault in what the user gave us: one line that names the cause. The program exits with 2 for
/// this, and with 1 for any other exception.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace poise
