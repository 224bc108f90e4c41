#include "support/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace poise {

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
      draft_(path_.parent_path() /
             fmt::format(".{}.{}.poise-draft", path_.filename().string(), getpid())),
      file_(std::fopen(draft_.c_str(), "wbe")) {
  if (!file_) throw_file_error("write", path_);
}

AtomicFile::~AtomicFile() {
  if (file_) std::remove(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    throw_file_error("write", path_);
  }
}

void AtomicFile::commit() {
  // Without the sync, a power cut could leave the new name on an empty file.
  if (std::fflush(file_.get()) != 0 || fdatasync(fileno(file_.get())) != 0 ||
      std::rename(draft_.c_str(), path_.c_str()) != 0) {
    throw_file_error("write", path_);
  }
  file_.reset();
}

bool AtomicFile::is_draft(const std::filesystem::path& path) {
  return path.extension() == ".poise-draft";
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace poise
