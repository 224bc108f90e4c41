#include "support/append_log.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "support/error.hpp"

namespace poise {

AppendLog::AppendLog(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "abe")) {
  if (!file_) throw_file_error("write", path_);
  // Some cluster file systems have no locks, which is no reason to refuse them.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError("another process is writing {}", path_.string());
  }
  size_ = std::filesystem::file_size(path_);
}

void AppendLog::cut_to(std::uint64_t bytes) {
  if (bytes > size_) throw InputError("{} has lost some of its rows", path_.string());
  flush();
  if (bytes < size_) std::filesystem::resize_file(path_, bytes);
  size_ = bytes;
}

void AppendLog::append(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) {
    throw_file_error("write", path_);
  }
  size_ += text.size();
}

void AppendLog::flush() {
  if (std::fflush(file_.get()) != 0) throw_file_error("write", path_);
}

void AppendLog::sync() {
  flush();
  if (fdatasync(fileno(file_.get())) != 0) throw_file_error("write", path_);
}

}  // namespace poise
