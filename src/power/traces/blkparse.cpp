#include <algorithm>
#include <deque>
#include <optional>
#include <unordered_map>

#include "power/traces/formats.hpp"
#include "tabular/cells.hpp"
#include "tabular/number.hpp"

namespace poise::power {
namespace {

/// A line of blkparse's default output: "8,0 3 1 0.000000000 697 D W 223490 + 8 [kjournald]".
struct BlockEvent {
  std::string_view disk;
  Nanos time;
  std::string_view action;
  std::int64_t sector;  ///< -1 for a flush, which has none.
};

/// Events begin with "MAJOR,MINOR". The summary that follows them has no such line.
bool begins_with_disk(std::string_view line) {
  line = tabular::trimmed(line);
  const std::size_t comma = line.find_first_not_of("0123456789");
  return comma > 0 && comma != line.npos && line[comma] == ',';
}

std::optional<BlockEvent> parse_event(std::string_view line, tabular::CellSplitter& splitter) {
  splitter.split(line);
  const auto& words = splitter.cells();
  if (words.size() < 7 || words[5].empty() || words[3].find('.') == std::string_view::npos)
    return std::nullopt;
  const auto time = tabular::scaled_integer(words[3], 9);
  if (!time || *time < 0 || *time > kNever || !tabular::is_letter(words[5][0])) return std::nullopt;
  const bool placed = words.size() > 8 && words[8] == "+";
  const auto sector = placed ? tabular::scaled_integer(words[7], 0) : std::nullopt;
  return BlockEvent{words[0], *time, words[5], sector.value_or(-1)};
}

/// The first of `actions` that the file's opening lines hold.
std::string_view first_action_present(const tabular::LineReader& lines, std::string_view actions) {
  tabular::CellSplitter splitter(' ');
  std::size_t first = actions.size();
  for (const std::string_view line : lines.head_lines(2000)) {
    const auto event = begins_with_disk(line) ? parse_event(line, splitter) : std::nullopt;
    if (event && event->action.size() == 1) first = std::min(first, actions.find(event->action));
  }
  return actions.substr(first, 1);
}

/// Pairs completions with requests by sector. One whose completion was lost takes no time.
class InFlight {
 public:
  InFlight(const tabular::LineReader& lines, PeriodBuilder& out) : lines_(lines), out_(out) {}

  void start(const BlockEvent& event) {
    by_sector_[event.sector] = released_ + requests_.size();
    requests_.push_back({.start = event.time, .sector = event.sector});
    if (requests_.size() > kMostInFlight) release_first();
  }

  void complete(const BlockEvent& event) {
    const auto found = by_sector_.find(event.sector);
    if (found == by_sector_.end()) return;
    Request& request = requests_[found->second - released_];
    request.duration = std::max<Nanos>(event.time - request.start, 0);
    by_sector_.erase(found);
    while (!requests_.empty() && requests_.front().duration) release_first();
  }

  void finish() {
    while (!requests_.empty()) release_first();
  }

 private:
  static constexpr std::size_t kMostInFlight = 1 << 16;

  struct Request {
    Nanos start;
    std::int64_t sector;
    std::optional<Nanos> duration;
  };

  void release_first() {
    const Request& request = requests_.front();
    out_.add(request.start, request.duration.value_or(0), lines_);
    const auto found = by_sector_.find(request.sector);
    if (found != by_sector_.end() && found->second == released_) by_sector_.erase(found);
    requests_.pop_front();
    ++released_;
  }

  const tabular::LineReader& lines_;
  PeriodBuilder& out_;
  std::deque<Request> requests_;
  std::unordered_map<std::int64_t, std::size_t> by_sector_;
  std::size_t released_ = 0;
};

}  // namespace

bool is_blkparse(const tabular::LineReader& lines) {
  return !first_action_present(lines, "DQC").empty();
}

/// A request runs from its issue to the driver (D) to its completion (C). Stacked devices issue
/// nothing, so there it starts when queued (Q); a trace of completions alone gives instants.
void read_blkparse(tabular::LineReader& lines, const TraceOptions& options, PeriodBuilder& out) {
  const std::string_view starts = first_action_present(lines, "DQC");
  tabular::CellSplitter splitter(' ');
  DiskChoice disk(options);
  InFlight in_flight(lines, out);
  for (std::string_view line; lines.next(line);) {
    if (!begins_with_disk(line)) continue;
    const auto event = parse_event(line, splitter);
    if (!event) lines.fail("expected blkparse's device, CPU, sequence, time, process and action");
    if (!disk.keeps(event->disk, lines)) continue;
    if (event->action == starts) in_flight.start(*event);
    if (event->action == "C") in_flight.complete(*event);
  }
  in_flight.finish();
}

}  // namespace poise::power
