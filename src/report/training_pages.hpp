#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/page.hpp"
#include "report/records.hpp"

namespace poise::report {

struct TrainingReport {
  Page page;
  std::vector<std::string> reported;
  std::vector<std::string> left_out;
};

/// Each path is a run, a sweep, a measured command, or a folder of them. One that is damaged is
/// left out with a warning. Throws InputError if that leaves none.
TrainingReport report_on(std::span<const std::string> paths, int threads);

Page run_page(const Record& run);
Page comparison_page(std::span<const Record> records);

}  // namespace poise::report
