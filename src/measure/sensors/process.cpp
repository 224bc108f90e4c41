#include "measure/sensors/process.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "tabular/number.hpp"
#include "tabular/text.hpp"

namespace poise::measure {
namespace {

double pages_to_mib(double pages) {
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

}  // namespace

Process::Process() {
  channels = {{Kind::kLoad, "process_one_core"}, {Kind::kMemory, "process"}};
  may_block = false;
}

double Process::load_percent(double cpu_s, double least_s) {
  const auto now = std::chrono::steady_clock::now();
  const double seconds = std::chrono::duration<double>(now - time_before_).count();
  if (seconds < least_s && !std::isnan(cpu_before_)) return kNoReading;
  const double percent = 100 * (cpu_s - cpu_before_) / seconds;
  time_before_ = now;
  cpu_before_ = cpu_s;
  // A process that leaves the family takes its time with it.
  return percent >= 0 ? percent : kNoReading;
}

void ThisProcess::read(std::span<double> values) {
  std::array<char, 64> buffer;
  values[0] = load_percent(cpu_seconds(), 1e-3);
  values[1] = pages_to_mib(number_after(pages_.read(buffer), " "));
}

double ThisProcess::cpu_seconds() const {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

std::uint64_t ThisProcess::peak_memory_bytes() const {
  // getrusage() would give the peak of whichever program started this one, if that was higher.
  std::array<char, 4096> buffer;
  const double kibibytes = number_after(Attribute("/proc/self/status").read(buffer), "VmHWM:");
  return kibibytes > 0 ? static_cast<std::uint64_t>(kibibytes) * 1024 : 0;
}

void ChildProcesses::ended(double cpu_s, std::uint64_t peak_bytes) {
  child_ = 0;
  ended_cpu_s_ += cpu_s;
  peak_bytes_ = std::max(peak_bytes_, peak_bytes);
}

void ChildProcesses::find_family(pid_t child) {
  constexpr std::size_t kMaxFamily = 256;  // Each holds a file open.
  family_head_ = child;
  family_.clear();
  std::vector<pid_t> members = {child};
  for (std::size_t i = 0; i < std::min(members.size(), kMaxFamily); ++i) {
    const std::filesystem::path folder = fmt::format("/proc/{}", members[i]);
    family_.emplace_back(folder / "stat");
    for (const auto& thread : entries(folder / "task")) {
      std::array<char, 4096> buffer;
      std::string_view children = Attribute(thread / "children").read(buffer);
      for (; const auto pid = tabular::consume_number(children);
           children = tabular::trimmed(children)) {
        members.push_back(static_cast<pid_t>(*pid));
      }
    }
  }
}

void ChildProcesses::read(std::span<double> values) {
  constexpr int kReadsBetweenSearches = 10;
  constexpr double kFiveTicks = 0.05;
  const pid_t child = child_;
  if (child == 0) {
    values[0] = load_percent(ended_cpu_s_, kFiveTicks);
    return;
  }
  if (child != family_head_) reads_ = 0;
  if (reads_ < 3 || reads_ % kReadsBetweenSearches == 0) find_family(child);
  ++reads_;

  double ticks = 0;
  double pages = 0;
  for (const Attribute& stat : family_) {
    // Fields 14 to 17 are its own and its ended children's time; 24 is its resident size.
    std::array<char, 512> buffer;
    std::string_view fields = stat.read(buffer);
    const std::size_t name_end = fields.rfind(") ");
    if (name_end == fields.npos || name_end + 3 > fields.size()) continue;
    fields.remove_prefix(name_end + 3);
    for (int field = 4; field <= 24; ++field) {
      fields = tabular::trimmed(fields);
      const double value = tabular::consume_number(fields).value_or(0);
      ticks += field >= 14 && field <= 17 ? value : 0;
      pages += field == 24 ? value : 0;
    }
  }
  values[0] =
      load_percent(ended_cpu_s_ + ticks / static_cast<double>(sysconf(_SC_CLK_TCK)), kFiveTicks);
  if (pages > 0) values[1] = pages_to_mib(pages);
}

}  // namespace poise::measure
