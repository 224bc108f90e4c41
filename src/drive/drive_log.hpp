#pragma once

#include <filesystem>
#include <vector>

#include "support/files.hpp"

namespace poise::drive {

/// A reading, and the command that followed it.
struct LogRow {
  float angle;
  float position;
  float command;
};

/// Rows one period apart.
using Stretch = std::vector<LogRow>;

class LogWriter {
 public:
  explicit LogWriter(const std::filesystem::path& path);

  void add(double time_s, const LogRow& row);
  void commit() { file_.commit(); }

 private:
  AtomicFile file_;
};

/// A gap in the times or a missing value starts a new stretch. Throws InputError if the file is
/// unfit, or was not logged at this period.
std::vector<Stretch> read_log(const std::filesystem::path& path, float period_s);

}  // namespace poise::drive
