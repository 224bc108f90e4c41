#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <optional>

#include "support/append_log.hpp"
#include "support/stopwatch.hpp"
#include "train/trainer.hpp"

namespace poise {

/// A trainer and its run folder, which it keeps fit to resume from at every moment.
class Run {
 public:
  /// Starts a run in `folder`, which must hold no other; by default in a new one under runs/.
  /// Nothing is written unless all is in order.
  static Run start(const Config& config, const std::filesystem::path& folder, int max_threads,
                   const PolicyFile* start_from = nullptr);

  /// Goes on from the folder's checkpoint. `given` may repeat the run's settings, and may change
  /// only when it stops, how often it saves and its back end. `external` is as in Config.
  static Run resume(const std::filesystem::path& folder, const Assignments& given, int max_threads,
                    std::shared_ptr<External> external = nullptr);

  /// Whether `folder` has got far enough to be resumed.
  static bool exists(const std::filesystem::path& folder);

  /// Those of the run in `folder`.
  static Assignments settings(const std::filesystem::path& folder);

  /// Trains until it is finished or `stop` is set, and saves everything. Returns the summary,
  /// to which `complete` may add before it is written.
  Json train(const std::atomic<bool>& stop,
             const std::function<void(const TrainingNews&)>& on_news = {},
             const std::function<void(Json&)>& complete = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Trainer& trainer() const { return trainer_; }

 private:
  Run(Trainer trainer, std::filesystem::path folder);

  void log(const TrainingNews& news);
  void rewind_logs();
  void visit_state(TensorVisitor& visit);
  void checkpoint();
  Json save(const std::function<void(Json&)>& complete = {});

  Trainer trainer_;
  std::filesystem::path folder_;
  /// Its lock also keeps other processes out of the folder.
  AppendLog episodes_;
  AppendLog validations_;
  /// The logs' lengths at the checkpoint. Later rows are written again after a resume.
  std::uint64_t episodes_bytes_ = 0;
  std::uint64_t validations_bytes_ = 0;
  double earlier_seconds_ = 0;
  Stopwatch stopwatch_;
};

/// The settings for going on from `policy` with `given`. Throws InputError if they would change
/// what its weights mean.
Config transfer_config(const PolicyFile& policy, const Assignments& given);

}  // namespace poise
