#include "power/timeline.hpp"

#include <fmt/format.h>

#include <iterator>

#include "support/csv_cell.hpp"

namespace poise::power {

Timeline::Timeline(const std::filesystem::path& path) : file_(path) {
  file_.write("trace,device,policy,time_s,idle_s,timeout_s,state,winner,reward\n");
}

DecisionSink Timeline::sink_for(const Run& run, PolicyKind kind) {
  const std::string labels =
      fmt::format("{},{},{}", csv_cell(run.trace), csv_cell(run.device.name), name_of(kind));
  return [this, &run, labels](const Decision& decision) {
    fmt::memory_buffer row;
    const auto out = std::back_inserter(row);
    fmt::format_to(out, "{},{},{},", labels, to_seconds(decision.start),
                   to_seconds(decision.length));
    if (!decision.timeouts.empty() && decision.timeouts[0] < kNever) {
      fmt::format_to(out, "{}", to_seconds(decision.timeouts[0]));
    }
    fmt::format_to(out, ",{},{},", csv_cell(run.device.state_names[decision.state]),
                   decision.winner);
    if (decision.reward != 0) fmt::format_to(out, "{}", decision.reward);
    row.push_back('\n');
    file_.write({row.data(), row.size()});
  };
}

}  // namespace poise::power
