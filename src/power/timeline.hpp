#pragma once

#include <filesystem>

#include "power/simulate.hpp"
#include "support/files.hpp"

namespace poise::power {

/// A CSV file with a row for each idle period of a policy: its timeout, and for sarsa the winner
/// and its reward. Each policy's rows are in order of time.
class Timeline {
 public:
  explicit Timeline(const std::filesystem::path& path);

  /// `run` must stay where it is while the sink is in use.
  DecisionSink sink_for(const Run& run, PolicyKind kind);
  void commit() { file_.commit(); }

 private:
  AtomicFile file_;
};

}  // namespace poise::power
