#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"

namespace poise::tabular {

/// Streams the lines of a file, a pipe or ("-") standard input in fixed memory.
class LineReader {
 public:
  static constexpr std::size_t kMaxLineBytes = 1 << 20;

  explicit LineReader(const std::filesystem::path& path);

  /// The unread bytes at hand, for telling formats apart. Before the first next(), that is the
  /// file's first 256 KiB less any byte-order mark.
  [[nodiscard]] std::string_view head() const { return {at_, end_}; }

  /// The whole lines in head(), at most `limit` of them. Nothing is consumed.
  [[nodiscard]] std::vector<std::string_view> head_lines(std::size_t limit) const;

  /// The next line without its ending (LF, CRLF or CR), valid until the next call.
  bool next(std::string_view& line) {
    const auto* ending = static_cast<const char*>(std::memchr(at_, ending_, end_ - at_));
    if (ending == nullptr) return next_after_refill(line);
    line = without_return({at_, ending});
    at_ = ending + 1;
    ++number_;
    return true;
  }

  /// Whether the line last read had no ending, as when a logger was killed while writing it.
  [[nodiscard]] bool unterminated() const { return unterminated_; }

  [[nodiscard]] std::uint64_t line_number() const { return number_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Throws InputError: "FILE, line N: MESSAGE".
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError("{}, line {}: {}", name_, number_,
                     fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  static std::string_view without_return(std::string_view line) {
    return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
  }
  void refill();
  bool next_after_refill(std::string_view& line);

  std::string name_;
  File file_;
  std::unique_ptr<char[]> buffer_;
  const char* at_;
  const char* end_;
  std::uint64_t number_ = 0;
  char ending_ = '\n';
  bool exhausted_ = false;
  bool unterminated_ = false;
};

}  // namespace poise::tabular
