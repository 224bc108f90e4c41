#include "tabular/line_reader.hpp"

#include <algorithm>

#include "tabular/text.hpp"

namespace poise::tabular {
namespace {

constexpr std::size_t kChunkBytes = 1 << 18;

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(open_input(path == "-" ? "/dev/stdin" : path)),
      buffer_(std::make_unique_for_overwrite<char[]>(kMaxLineBytes + kChunkBytes)),
      at_(buffer_.get()),
      end_(at_) {
  refill();
  std::string_view text = head();
  consume(text, "\xEF\xBB\xBF");
  at_ = text.data();
  if (text.find('\n') == text.npos && text.find('\r') != text.npos) ending_ = '\r';
}

void LineReader::refill() {
  const std::size_t kept = end_ - at_;
  std::memmove(buffer_.get(), at_, kept);
  const std::size_t count = std::fread(buffer_.get() + kept, 1, kChunkBytes, file_.get());
  if (std::ferror(file_.get()) != 0) throw_file_error("read", name_);
  exhausted_ = count < kChunkBytes;
  at_ = buffer_.get();
  end_ = at_ + kept + count;
}

bool LineReader::next_after_refill(std::string_view& line) {
  if (head().size() > kMaxLineBytes) {
    ++number_;
    fail("the line is longer than the limit of {} bytes", kMaxLineBytes);
  }
  if (!exhausted_) {
    refill();
    return next(line);
  }
  if (at_ == end_) return false;
  line = without_return(head());
  at_ = end_;
  unterminated_ = true;
  ++number_;
  return true;
}

std::vector<std::string_view> LineReader::head_lines(std::size_t limit) const {
  std::vector<std::string_view> lines;
  std::string_view rest = head();
  if (rest.substr(0, 64).find('\0') != rest.npos) {
    throw InputError("{} is not UTF-8 text; unpack it, or save it as UTF-8", name_);
  }
  while (!rest.empty() && lines.size() < limit) {
    const std::size_t length = rest.find(ending_);
    if (length == rest.npos && !exhausted_) break;
    lines.push_back(without_return(rest.substr(0, length)));
    rest.remove_prefix(std::min(length, rest.size() - 1) + 1);
  }
  return lines;
}

}  // namespace poise::tabular
