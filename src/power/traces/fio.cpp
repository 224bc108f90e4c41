#include <algorithm>
#include <array>

#include "power/traces/formats.hpp"
#include "tabular/cells.hpp"
#include "tabular/number.hpp"

namespace poise::power {
namespace {

constexpr std::array<std::string_view, 5> kFioRequests = {"read", "write", "sync", "datasync",
                                                          "trim"};
constexpr std::array<std::string_view, 3> kFioFileActions = {"add", "open", "close"};

Nanos fio_microseconds(std::string_view text, const tabular::LineReader& lines) {
  const auto time = tabular::scaled_integer(text, 3);
  if (!time || *time < 0 || *time > kNever) {
    lines.fail("'{}' is not a time in microseconds", tabular::shown(text));
  }
  return *time;
}

}  // namespace

bool is_fio(std::string_view head) { return head.starts_with("fio version "); }

/// Version 3 is "TIME FILE ACTION [OFFSET LENGTH]". Version 2 has no TIME, but "wait" actions whose
/// OFFSET is the time since the last. Neither says how long a request took.
void read_fio(tabular::LineReader& lines, PeriodBuilder& out) {
  std::string_view line;
  lines.next(line);
  const bool stamped = tabular::trimmed(line) == "fio version 3 iolog";
  if (!stamped && tabular::trimmed(line) != "fio version 2 iolog") {
    lines.fail("expected 'fio version 2 iolog' or version 3");
  }
  tabular::CellSplitter splitter(' ');
  Nanos time = 0;
  while (lines.next(line)) {
    if (tabular::trimmed(line).empty()) continue;
    splitter.split(line);
    const auto& words = splitter.cells();
    if (!words.empty() && std::ranges::count(kFioFileActions, words.back()) > 0) continue;
    if (words.size() < (stamped ? 5U : 4U))
      lines.fail("expected a file, action, offset and length");
    // Counted from the end, since a file's name may hold spaces.
    const std::string_view action = words[words.size() - 3];
    if (stamped) time = fio_microseconds(words[0], lines);
    if (!stamped && action == "wait") {
      time = std::min(time + fio_microseconds(words[words.size() - 2], lines), kNever);
    } else if (std::ranges::count(kFioRequests, action) > 0) {
      out.add(time, 0, lines);
    } else {
      lines.fail("unknown action '{}'", tabular::shown(action));
    }
  }
  if (!stamped && time == 0) {
    throw InputError("{} has no times; fio 3.31 and later record them", lines.name());
  }
}

}  // namespace poise::power
