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
  /// With an `overflow`, each array that does not fit in `memory` comes from there instead. So a
  /// small, fast memory holds what it can.
  constexpr explicit Arena(std::span<std::byte> memory, Arena* overflow = nullptr)
      : memory_(memory), overflow_(overflow) {}

  /// Null when the array does not fit; see fits().
  template <class T>
  constexpr T* take(std::uint64_t count) {
    Arena& from = overflow_ == nullptr || holds(used_with<T>(count)) ? *this : *overflow_;
    const std::uint64_t start = round_up(from.used_);
    from.used_ = from.used_with<T>(count);
    if (!from.holds(from.used_)) return nullptr;
    return reinterpret_cast<T*>(from.memory_.data() + from.lead() + start);
  }

  /// Whether every array so far was really given. Objects must not be used otherwise.
  [[nodiscard]] constexpr bool fits() const {
    return holds(used_) && (overflow_ == nullptr || overflow_->holds(overflow_->used_));
  }

  /// Enough for the arrays taken so far, wherever the memory starts.
  [[nodiscard]] constexpr std::uint64_t bytes_needed() const { return used_ + kAlignment - 1; }

 private:
  static constexpr std::uint64_t kTooLarge = std::uint64_t{1} << 62;

  static constexpr std::uint64_t round_up(std::uint64_t bytes) {
    return (bytes + kAlignment - 1) / kAlignment * kAlignment;
  }

  template <class T>
  [[nodiscard]] constexpr std::uint64_t used_with(std::uint64_t count) const {
    const std::uint64_t start = round_up(used_);
    return count < (kTooLarge - start) / sizeof(T) ? start + count * sizeof(T) : kTooLarge;
  }

  [[nodiscard]] constexpr bool holds(std::uint64_t bytes) const {
    return lead() + bytes <= memory_.size();
  }

  [[nodiscard]] constexpr std::size_t lead() const {
    return memory_.empty() ? 0 : -reinterpret_cast<std::uintptr_t>(memory_.data()) % kAlignment;
  }

  std::span<std::byte> memory_;
  Arena* overflow_ = nullptr;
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
