#pragma once

#include <cstdint>
#include <string>

#include "deploy/lessons.hpp"
#include "deploy/subject.hpp"

namespace poise::deploy::c {

/// The start of every file that an export writes in C.
inline constexpr std::string_view kBanner = "/* Written by poise export";

struct Footprint {
  /// Exact, as are the next two: the weights and other tables.
  std::int64_t constant_bytes = 0;
  /// The arrays on the stack during a call. There is no static RAM.
  std::int64_t scratch_bytes = 0;
  std::int64_t state_bytes = 0;
  /// The constants and the code. Unless measured, the most that GCC's -Os makes of them for a
  /// Cortex-M0, M3 or M4F; an f32 export is taken to have an FPU.
  std::int64_t flash_bytes = 0;
  bool measured = false;
};

/// A policy in C99.
class Source {
 public:
  explicit Source(const Subject& subject);

  /// NAME.h, which states `footprint` and, in a comment, `verdict`.
  [[nodiscard]] std::string header(std::string_view verdict) const;
  /// NAME.c.
  [[nodiscard]] const std::string& code() const { return code_; }

  /// Links it with `compiler`, a shell command, and takes the size of all that a call needs.
  /// Throws InputError if that fails.
  void measure(const std::string& compiler);

  Footprint footprint;

 private:
  const Subject& subject_;
  std::string code_;
};

/// NAME_check.c: NAME_self_check() and its vectors, whose actions come from `host`.
std::string self_check(const Subject& subject, const Actor& host, const Lessons& lessons);

}  // namespace poise::deploy::c
