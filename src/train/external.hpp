#pragma once

#include <cstdint>
#include <exception>
#include <memory>

#include "poise/core/streams.hpp"

namespace poise {

struct ExternalStep {
  float reward;
  /// As in Transition. episode.time_limit cuts episodes too.
  bool terminated = false;
  bool truncated = false;
};

/// An environment that is not ours to simulate: a Python object, a user's library, a real rig.
///
/// Put it in Config::external, and the trainer, validation, evaluation and export all play it, one
/// episode after another on the calling thread. Its sizes are those of the Config: the `external`
/// settings with env = external, and else the named task's, whose place it takes. Validations and
/// checkpoints wait for the end of an episode. Its state is in no checkpoint, so a run that stops
/// leaves its episode, and goes on with a new one.
///
/// reset() and step() may throw. The run is then saved, and the exception comes out of it.
class External {
 public:
  virtual ~External() = default;

  /// Starts an episode for `purpose` (training, validation or evaluation), and writes what is
  /// observed, without past actions. It may wait for as long as it needs.
  virtual void reset(std::uint64_t seed, Stream purpose, float* observation) = 0;

  virtual ExternalStep step(int action, float* observation) = 0;

  /// Follows each reset() once: as soon as its episode has ended, failed or been left.
  virtual void rest() noexcept {}

  /// An independent instance for another thread, if there can be one.
  [[nodiscard]] virtual std::shared_ptr<External> another() const { return nullptr; }
};

/// Thrown by reset() or step(), it ends training as the stop flag does.
struct Stopped : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace poise
