#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>
#include <variant>

#include "govern/actuator.hpp"
#include "govern/hardware.hpp"
#include "govern/status.hpp"
#include "govern/store.hpp"
#include "govern/traffic.hpp"
#include "poise/power/manager.hpp"
#include "poise/power/rules.hpp"
#include "power/runner.hpp"

namespace poise::govern {

/// Takes each idle period as it ends, with the device's id.
using Watcher = std::function<void(const std::string&, const power::Decision&)>;

/// What all stewards share. It must outlive them.
struct Context {
  System& system;
  Settings settings;
  Watcher watcher;
  std::string boot_id;
  /// From the boot clock to one whose days begin at midnight.
  Nanos time_of_day_offset = 0;
  /// Whether a write to the state folder may wake a managed disk.
  bool state_is_on_managed_disk = false;
};

/// Looks after one device for as long as it is plugged in. All times are polls, on the boot clock.
///
/// What may block runs as a job, one at a time. Until it has ended the steward sits polls out, so
/// the job may use its members.
class Steward {
 public:
  /// What an observer, which has no files, carries over while its device is unplugged.
  struct Memory {
    std::string id;
    power::CycleLog cycles;
    Learned learned;
  };

  /// Throws std::runtime_error if it cannot read the counters or its files.
  Steward(const Context& context, Hardware hardware, const DeviceSettings& settings, Method method,
          power::Device model, Nanos time);
  Steward(const Steward&) = delete;
  Steward& operator=(const Steward&) = delete;

  /// Throws std::runtime_error once the device has gone.
  void poll(Nanos time);
  /// The system has come back from a suspend, so the idle period was none and its state is unknown.
  void note_resume() { resumed_ = true; }
  /// Ends its job, and puts back what it changed.
  void finish(Nanos time);
  /// `complete` promises that the state folder will hear of every later cycle.
  void save(bool lasting, bool complete);
  [[nodiscard]] Memory memory() const { return {hardware_.id, cycles(), learned()}; }
  void recall(const Memory& memory);

  [[nodiscard]] const Hardware& hardware() const { return hardware_; }
  [[nodiscard]] bool acts() const { return actuator_.has_value(); }
  [[nodiscard]] bool has_job() const { return job_.valid(); }
  /// Whether a write would find it awake.
  [[nodiscard]] bool is_surely_awake() const;
  [[nodiscard]] DeviceStatus status() const;

 private:
  using Learner = power::Manager<power::Learn>;
  using Timer = power::Manager<power::FixedTimeouts>;
  /// Takes what the job threw; empty if it did not.
  using Sequel = std::function<void(const std::string& failure)>;

  void begin();
  void account(Nanos now);
  void restart(bool learn);
  void stay_quiet();
  void make_plan();
  void sleep(int step);
  void await_sleep();
  void use_cycle(int step);
  void reach(int step);
  void check_still_asleep();
  void wake();
  void confirm_identity();
  void start_job(std::function<void()> work, Sequel sequel);
  bool collect_job();
  void note_problem(const std::string& failure);
  void tell(const std::string& event) const;

  [[nodiscard]] int state() const { return step_ < 0 ? 0 : ladder_.steps[step_].state; }
  [[nodiscard]] Instant instant() const { return {context_.boot_id, now_ - offset_, now_}; }
  [[nodiscard]] const power::CycleLog& cycles() const;
  [[nodiscard]] Learned learned() const;
  [[nodiscard]] Basis basis() const { return basis_of(model_, context_.settings.baseline_s); }
  /// Why it stays awake though nothing has failed; empty if there is no such reason.
  [[nodiscard]] std::string obstacle() const;

  const Context& context_;
  const DeviceSettings& settings_;
  Hardware hardware_;
  Method method_;
  power::Device model_;
  power::Ladder ladder_;
  /// The policy sees only what is left of an idle period after this, and so learns what to add.
  Nanos min_timeout_;
  std::variant<Learner, Timer> manager_;
  Traffic traffic_;
  Store store_;
  std::optional<Actuator> actuator_;
  Totals totals_;
  std::string problem_;

  // The policy's clock is the boot clock plus offset_.
  Nanos offset_;
  Nanos now_ = 0;
  Nanos idle_since_ = 0;
  Nanos quiet_until_ = 0;  ///< The last poll that saw no request.
  Nanos held_until_ = 0;   ///< No step before this: a transition is under way, or one failed.
  Nanos next_check_ = 0;
  Nanos awaited_until_ = 0;
  Nanos seen_awake_ = -kNever;

  power::Plan plan_{};  ///< The last period's, until this one has a quiet poll past min_timeout_.
  bool planned_ = false;
  bool plan_is_current_ = false;
  int awaited_step_ = -1;   ///< Asked for, but not yet seen to be taken.
  bool was_there_ = false;  ///< It was found in the state that was last asked for.
  bool never_suspends_ = false;
  bool counted_sleep_ = false;
  int step_ = -1;  ///< The deepest taken in this period.
  int baseline_state_ = 0;
  bool used_cycle_ = false;
  bool owes_wake_ = false;
  bool resumed_ = false;
  bool begun_ = false;
  bool found_asleep_ = false;  ///< Then runtime PM is taken over at its next request.

  bool job_result_ = false;
  Sequel sequel_;
  std::future<void> job_;  ///< Last, so that it is waited for before the rest is destroyed.
};

}  // namespace poise::govern
