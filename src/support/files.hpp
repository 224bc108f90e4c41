#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace poise {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// Opens a file or pipe for reading. Throws InputError if it cannot.
File open_input(const std::filesystem::path& path);

/// The whole file. Throws InputError if it is unreadable or longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Streams to a draft beside `path`, which commit() flushes to disk and renames into place. Until
/// then, and after any failure, `path` keeps what it held. Failures throw std::system_error.
class AtomicFile {
 public:
  /// Throws InputError if `path` is a folder, device or pipe, which a file must not replace.
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

  static bool is_draft(const std::filesystem::path& path);

 private:
  friend class FileSet;
  void sync();
  void name_draft();
  void replace();

  std::filesystem::path path_;
  std::filesystem::path draft_;
  File file_;
  bool named_ = false;
};

/// Files that belong together: none is replaced until all of them are on the disk.
class FileSet {
 public:
  AtomicFile& add(std::filesystem::path path) { return files_.emplace_back(std::move(path)); }
  void commit();

 private:
  std::list<AtomicFile> files_;
};

/// Replaces `path` atomically.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Writes to a live log at once, past stdio's buffer. On failure it takes back any part that was
/// written, since half a number reads as another number, and returns false with errno set.
bool append_whole(std::FILE* file, std::string_view rows);

/// Throws std::system_error for errno: "cannot ACTION PATH: reason".
[[noreturn]] void throw_file_error(std::string_view action, const std::filesystem::path& path);

}  // namespace poise
