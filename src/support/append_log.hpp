#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "support/files.hpp"

namespace poise {

/// A file that only grows, for records too many to rewrite. Failures throw std::system_error.
class AppendLog {
 public:
  /// Opens or creates it. Throws InputError if another process has it open as a log.
  explicit AppendLog(std::filesystem::path path);

  /// Drops what follows the first `bytes`. Throws InputError if it has fewer.
  void cut_to(std::uint64_t bytes);
  void append(std::string_view text);
  /// After this, what was appended outlives the process.
  void flush();
  /// After this, it outlives a power cut.
  void sync();

  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::filesystem::path path_;
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace poise
