#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "measure/logs/log_source.hpp"
#include "measure/sensors/pmic_text.hpp"

namespace poise::measure {
namespace {

/// The output of `vcgencmd pmic_read_adc`, once or many times. A row ends when a name comes again.
class PmicLog : public LogSource {
 public:
  explicit PmicLog(tabular::LineReader lines) : lines_(std::move(lines)) {
    format = "vcgencmd pmic_read_adc";
    channels = pmic_channels();
  }

  bool next() override {
    std::ranges::fill(values, kNoReading);
    int count = 0;
    std::string_view line;
    while (pending_ || lines_.next(line)) {
      if (!pending_) pending_ = parse_pmic_line(line);
      if (!pending_) continue;
      if (!std::isnan(values[pending_->channel])) break;
      values[pending_->channel] = pending_->value;
      pending_.reset();
      ++count;
    }
    if (count == 0) return false;
    cut_ = !pending_ && count < count_before_;
    count_before_ = count;
    multiply_pmic_rails(values);
    ++step;
    return !cut_;
  }

 private:
  tabular::LineReader lines_;
  std::optional<PmicReading> pending_;
  int count_before_ = 0;
};

}  // namespace

bool is_pmic_log(const tabular::LineReader& lines) {
  return std::ranges::any_of(lines.head_lines(20), [](std::string_view line) {
    return line.find(" current(") != line.npos && parse_pmic_line(line);
  });
}

std::unique_ptr<LogSource> open_pmic_log(tabular::LineReader lines) {
  return std::make_unique<PmicLog>(std::move(lines));
}

}  // namespace poise::measure
