#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poise::report {

/// A letter's own code, or one of these.
enum Key : int { kUpKey = 256, kDownKey, kRightKey, kLeftKey, kHungUp };

/// Takes the whole keys from the front of `bytes`. A sequence that is cut short stays for later.
std::vector<int> take_keys(std::string& bytes);

/// Takes over the terminal, and gives it back as it was: when destroyed, while the process is
/// suspended, and when any signal but SIGKILL ends it. Only one may exist at a time.
class Terminal {
 public:
  struct Size {
    int columns = 0;
    int rows = 0;
    bool operator==(const Size&) const = default;
  };

  /// Whether keys can be read and standard output, or else standard error, drawn on.
  static bool available();

  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  [[nodiscard]] Size size() const;
  /// True once after each time that it was taken over, and so left blank.
  bool was_cleared();
  void write(std::string_view bytes) const;
  /// Waits at most this long for any.
  std::vector<int> keys(double seconds);

 private:
  std::string unread_;
};

}  // namespace poise::report
