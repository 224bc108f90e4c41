#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace poise {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// Opens a file or pipe for reading. Throws InputError if it cannot.
File open_input(const std::filesystem::path& path);

/// The whole file. Throws InputError if it is unreadable or longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Streams to a hidden sibling of `path`, which commit() flushes to disk and renames into place.
/// Until then, and after any failure, `path` keeps what it held. Failures throw std::system_error.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

  static bool is_draft(const std::filesystem::path& path);

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  File file_;
};

/// Replaces `path` atomically.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws std::system_error for errno: "cannot ACTION PATH: reason".
[[noreturn]] void throw_file_error(std::string_view action, const std::filesystem::path& path);

}  // namespace poise
