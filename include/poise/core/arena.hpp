#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace poise {

/// Hands out a caller's memory and never takes it back.
///
/// Constructors in the core only take arrays from an arena and write nothing to them before
/// reset(). So constructing on an arena without memory measures what an object needs.
class Arena {
 public:
  /// Every array starts on a cache line, which is also the widest vector.
  static constexpr std::size_t kAlignment = 64;

  Arena() = default;
  explicit Arena(std::span<std::byte> memory) : memory_(memory) {}

  /// Null when the array does not fit; see fits().
  template <class T>
  T* take(std::uint64_t count) {
    const std::uint64_t start = round_up(used_);
    const std::uint64_t most = (kTooLarge - start) / sizeof(T);
    used_ = count < most ? start + count * sizeof(T) : kTooLarge;
    if (!fits()) return nullptr;
    return reinterpret_cast<T*>(memory_.data() + lead() + start);
  }

  /// Whether every array so far was really given. Objects must not be used otherwise.
  [[nodiscard]] bool fits() const { return lead() + used_ <= memory_.size(); }

  /// Enough for the arrays taken so far, wherever the memory starts.
  [[nodiscard]] std::uint64_t bytes_needed() const { return used_ + kAlignment - 1; }

 private:
  static constexpr std::uint64_t kTooLarge = std::uint64_t{1} << 62;

  static std::uint64_t round_up(std::uint64_t bytes) {
    return (bytes + kAlignment - 1) / kAlignment * kAlignment;
  }

  [[nodiscard]] std::size_t lead() const {
    return -reinterpret_cast<std::uintptr_t>(memory_.data()) % kAlignment;
  }

  std::span<std::byte> memory_;
  std::uint64_t used_ = 0;
};

/// The size of the arena that `T(arena, arguments...)` needs.
template <class T, class... Arguments>
std::uint64_t bytes_needed(const Arguments&... arguments) {
  Arena measure;
  [[maybe_unused]] const T object(measure, arguments...);
  return measure.bytes_needed();
}

}  // namespace poise
