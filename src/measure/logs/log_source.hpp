#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/channel.hpp"
#include "measure/log.hpp"
#include "tabular/line_reader.hpp"
#include "tabular/time_column.hpp"

namespace poise::measure {

/// The rows of one log, whatever its format.
class LogSource {
 public:
  virtual ~LogSource() = default;

  /// Sets `values` and `time_ns` or `step`.
  virtual bool next() = 0;

  /// What the reader should know of the log, once it has been read.
  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> all = remarks_;
    if (skipped_ > 0)
      all.push_back(fmt::format(
          "{} line(s) without a time or a reading were left out, the first being line {}", skipped_,
          first_skipped_));
    if (cut_) all.emplace_back("the last line was cut short and is left out");
    return all;
  }

  std::string name;
  std::string format;
  std::vector<Channel> channels;
  std::optional<tabular::TimeBase> base;  ///< Empty if the rows have no times.
  bool apparent = false;                  ///< The power may be well above the real one.

  std::vector<double> values;
  std::int64_t time_ns = 0;
  std::int64_t step = -1;  ///< The number of the logger's poll, from 0.

 protected:
  void skip(std::uint64_t line) {
    if (skipped_++ == 0) first_skipped_ = line;
  }

  std::vector<std::string> remarks_;
  bool cut_ = false;

 private:
  std::uint64_t skipped_ = 0;
  std::uint64_t first_skipped_ = 0;
};

bool is_tegrastats(const tabular::LineReader& lines);
std::unique_ptr<LogSource> open_tegrastats(tabular::LineReader lines);

bool is_pmic_log(const tabular::LineReader& lines);
std::unique_ptr<LogSource> open_pmic_log(tabular::LineReader lines);

std::unique_ptr<LogSource> open_table_log(tabular::LineReader lines, const ColumnChoices& choices);

}  // namespace poise::measure
