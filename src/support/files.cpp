#include "support/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace poise {
namespace {

std::string open_file_path(const File& file) {
  return fmt::format("/proc/self/fd/{}", fileno(file.get()));
}

}  // namespace

void throw_file_error(std::string_view action, const std::filesystem::path& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          fmt::format("cannot {} {}", action, path.string()));
}

File open_input(const std::filesystem::path& path) {
  File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  if (std::filesystem::is_directory(path)) {
    throw InputError("cannot read {}: it is a folder", path.string());
  }
  return file;
}

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file = open_input(path);
  const auto check_size = [&](std::uintmax_t size) {
    if (size > max_bytes) {
      throw InputError("{} is larger than the limit of {} bytes", path.string(), max_bytes);
    }
  };
  std::string bytes;
  if (std::filesystem::is_regular_file(path)) {
    const std::uintmax_t size = std::filesystem::file_size(path);
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file.get())) throw_file_error("read", path);
  return bytes;
}

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)),
      // Containers that share a folder may have the same process id.
      draft_(path_.parent_path() / fmt::format(".{}.{:08x}.poise-draft", path_.filename().string(),
                                               std::random_device()())) {
  // /dev/stdout looks like an ordinary file when it is redirected to one.
  std::error_code unreachable;
  if (const auto found = std::filesystem::status(path_, unreachable);
      is_directory(found) || is_other(found) || path_.parent_path() == "/dev") {
    throw InputError("cannot write {}: it is not an ordinary file", path_.string());
  }
  // A draft with no name vanishes if we are killed. NFS and FAT have no such files.
  const int nameless =
      open((path_.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (nameless >= 0) file_.reset(fdopen(nameless, "wb"));
  named_ = !file_ || access(open_file_path(file_).c_str(), F_OK) != 0;
  if (named_) file_.reset(std::fopen(draft_.c_str(), "wbe"));
  if (!file_) throw_file_error("write", path_);
}

AtomicFile::~AtomicFile() {
  if (file_ && named_) std::remove(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    throw_file_error("write", path_);
  }
}

void AtomicFile::commit() {
  sync();
  name_draft();
  replace();
}

// Without it, a power cut could leave the new name on an empty file.
void AtomicFile::sync() {
  if (std::fflush(file_.get()) != 0 || fdatasync(fileno(file_.get())) != 0) {
    throw_file_error("write", path_);
  }
}

void AtomicFile::name_draft() {
  if (named_) return;
  const std::string nameless = open_file_path(file_);
  named_ = linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  if (!named_) throw_file_error("write", path_);
}

void AtomicFile::replace() {
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) throw_file_error("write", path_);
  file_.reset();
}

void FileSet::commit() {
  for (AtomicFile& file : files_) file.sync();
  for (AtomicFile& file : files_) file.name_draft();
  for (AtomicFile& file : files_) file.replace();
}

bool AtomicFile::is_draft(const std::filesystem::path& path) {
  return path.extension() == ".poise-draft";
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

bool append_whole(std::FILE* file, std::string_view rows) {
  const int descriptor = fileno(file);
  for (std::size_t done = 0; done < rows.size();) {
    const ssize_t count = write(descriptor, rows.data() + done, rows.size() - done);
    if (count >= 0) {
      done += count;
    } else if (const int cause = errno; cause != EINTR) {
      // A pipe can neither seek nor be cut, and is left as it is.
      const off_t whole = done > 0 ? lseek(descriptor, -static_cast<off_t>(done), SEEK_CUR) : -1;
      [[maybe_unused]] const bool cut = whole >= 0 && ftruncate(descriptor, whole) == 0;
      errno = cause;
      return false;
    }
  }
  return true;
}

}  // namespace poise
