#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "drive/link.hpp"
#include "support/error.hpp"

namespace poise::drive {

/// An open device, pipe or socket.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  /// Throws InputError if it cannot.
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY)) {
    if (number_ < 0) throw InputError("cannot open {}: {}", path.string(), std::strerror(errno));
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int operator*() const { return number_; }

  /// Keeps other Poise processes away while it is open.
  void claim(const std::filesystem::path& path) const {
    if (flock(number_, LOCK_EX | LOCK_NB) != 0) {
      throw InputError("another process is using {}", path.string());
    }
  }

  /// Waits for input or a hang-up. Gives poll's events: 0 at the deadline.
  [[nodiscard]] int wait(Clock::time_point deadline) const {
    pollfd watched = {number_, POLLIN, 0};
    int ready = 0;
    do {
      const std::int64_t left =
          std::max<std::int64_t>(std::chrono::nanoseconds(deadline - Clock::now()).count(), 0);
      const timespec timeout = {left / 1'000'000'000, left % 1'000'000'000};
      ready = ppoll(&watched, 1, &timeout, nullptr);
    } while (ready < 0 && errno == EINTR);
    return watched.revents;
  }

 private:
  int number_;
};

}  // namespace poise::drive
