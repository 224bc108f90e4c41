#include "govern/steward.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "power/summary.hpp"

namespace poise::govern {
namespace {

using power::to_nanos;
using power::to_seconds;

/// After a refusal or a failure.
constexpr Nanos kRetry = 60 * kSecond;
/// For this long after a request, no timer of its own will have stopped a disk.
constexpr Nanos kSurelyAwake = 4 * kSecond;

}  // namespace

Steward::Steward(const Context& context, Hardware hardware, const DeviceSettings& settings,
                 Method method, power::Device model, Nanos time)
    : context_(context),
      settings_(settings),
      hardware_(std::move(hardware)),
      method_(method),
      model_(std::move(model)),
      ladder_(power::make_ladder(model_.states, {.max_latency_s = settings.max_latency_s,
                                                 .delay_price_w = settings.delay_price_w,
                                                 .cycles_per_day = model_.cycles_per_day})),
      min_timeout_(to_nanos(settings.min_timeout_s)),
      manager_(Learner(ladder_)),
      traffic_(hardware_),
      store_(context.system, context.settings, hardware_.id),
      offset_(context.time_of_day_offset) {
  if (settings.timeout_s) {
    const Nanos beyond_minimum = to_nanos(*settings.timeout_s - settings.min_timeout_s);
    manager_ = Timer(ladder_, power::FixedTimeouts::after(beyond_minimum));
  }
  if (method != Method::kObserve)
    actuator_.emplace(context.system, hardware_, settings, method, store_.undo_file());
  // Earlier cycles need room on the clock.
  if (acts() && store_.has_budget()) offset_ += 2 * power::kDay;
  now_ = idle_since_ = quiet_until_ = time + offset_;
  if (!obstacle().empty()) context.system.log(hardware_.id + ": " + obstacle());
  if (!acts()) return;
  recall({hardware_.id, store_.load_budget(instant(), model_.cycles_per_day),
          store_.load_learned().value_or(Learned{})});
}

void Steward::recall(const Memory& memory) {
  if (memory.id != hardware_.id) return;
  std::visit([&](auto& manager) { manager.cycles = memory.cycles; }, manager_);
  const Learned& earlier = memory.learned;
  Learner* learner = std::get_if<Learner>(&manager_);
  if (learner != nullptr && earlier.tick == ladder_.tick) learner->policy = earlier.policy;
  const Basis then = earlier.basis.value_or(basis());
  const Totals& totals = earlier.totals;
  if (then == basis()) {
    totals_ = totals;
    return;
  }
  context_.system.log(fmt::format(
      "{}: its totals start afresh, as the {} has changed; in {} it had used {:.2f} Wh, against "
      "{:.2f} at {:g} s and {:.2f} always on",
      hardware_.id, then.model == basis().model ? "baseline" : "model",
      power::time_text(totals.seconds), totals.governed.energy_j / 3600,
      totals.baseline.energy_j / 3600, then.baseline_s, totals.always_on.energy_j / 3600));
}

Learned Steward::learned() const {
  Learned result{.totals = totals_, .basis = basis()};
  if (const Learner* learner = std::get_if<Learner>(&manager_)) {
    result.tick = ladder_.tick;
    result.policy = learner->policy;
  }
  return result;
}

void Steward::save(bool lasting, bool complete) {
  if (!acts()) return;
  try {
    store_.save_budget({cycles(), complete}, instant(), lasting);
    Learned saved = learned();
    // Under a fixed timeout, what was learned before is kept for later.
    if (const std::optional<Learned> old = saved.tick == 0 ? store_.load_learned() : std::nullopt) {
      saved.tick = old->tick;
      saved.policy = old->policy;
    }
    store_.save_learned(saved, lasting);
  } catch (const std::runtime_error& error) {
    note_problem(error.what());
  }
}

void Steward::poll(Nanos time) {
  if (!collect_job()) return;
  const bool busy = traffic_.stirred();
  const bool resumed = std::exchange(resumed_, false);
  if (resumed) now_ = time + offset_;
  account(time + offset_);
  if (busy) seen_awake_ = now_;
  if (busy || resumed) restart(!resumed);
  if (resumed || (busy && std::exchange(found_asleep_, false))) begun_ = false;
  if (!has_job() && !begun_ && acts()) begin();
  if (!has_job() && owes_wake_ && now_ >= held_until_) wake();
  if (!has_job() && now_ > idle_since_) stay_quiet();
}

void Steward::begin() {
  begun_ = true;
  confirm_identity();
  start_job(
      [this] {
        actuator_->begin();
        job_result_ = actuator_->is_awake();
      },
      [this](const std::string& failure) {
        if (job_result_) seen_awake_ = now_;
        found_asleep_ = !job_result_ && method_ == Method::kRuntimePm;
        note_problem(failure);
      });
}

void Steward::account(Nanos now) {
  const double seconds = to_seconds(now - std::exchange(now_, now));
  totals_.seconds += seconds;
  totals_.governed.rest(model_, state(), seconds);
  totals_.baseline.rest(model_, baseline_state_, seconds);
  totals_.always_on.rest(model_, 0, seconds);
}

void Steward::restart(bool learn) {
  // Its last look, in case the device slept since the poll before.
  if (awaited_step_ >= 0) await_sleep();
  if (std::exchange(plan_is_current_, false) && learn) {
    // It outlasted exactly the timeouts that had passed by its last quiet poll.
    const Nanos length = quiet_until_ - idle_since_ + 1;
    std::visit(
        [&](auto& manager) { manager.observe(idle_since_ + min_timeout_, length - min_timeout_); },
        manager_);
    if (context_.watcher) {
      context_.watcher(hardware_.id,
                       {idle_since_, length, std::span(plan_).first(ladder_.count), state()});
    }
  }
  idle_since_ = quiet_until_ = now_;
  baseline_state_ = 0;
  used_cycle_ = counted_sleep_ = false;
  const bool awaited = std::exchange(awaited_step_, -1) >= 0;
  const bool slept = std::exchange(step_, -1) >= 0;
  if (!slept && !awaited) return;
  held_until_ = 0;
  if (slept) tell("is awake");
  if (acts()) wake();
}

void Steward::stay_quiet() {
  quiet_until_ = now_;
  const Nanos idle_for = now_ - idle_since_;
  if (baseline_state_ == 0 && ladder_.count > 0 &&
      idle_for >= to_nanos(context_.settings.baseline_s)) {
    baseline_state_ = ladder_.steps[ladder_.count - 1].state;
    totals_.baseline.enter(model_, 0, baseline_state_);
    ++totals_.baseline.sleeps;
  }
  if (idle_for < min_timeout_) return;
  if (!plan_is_current_) make_plan();
  if (awaited_step_ >= 0) return await_sleep();
  int due = step_;
  while (due + 1 < ladder_.count && plan_[due + 1] <= idle_for) ++due;
  if (due > step_ && now_ >= held_until_ && !owes_wake_) {
    sleep(due);
  } else if (step_ >= 0 && acts()) {
    check_still_asleep();
  }
}

void Steward::make_plan() {
  const Nanos start = idle_since_ + min_timeout_;
  plan_ = std::visit([&](auto& manager) { return manager.plan(start); }, manager_);
  for (Nanos& timeout : plan_) timeout += min_timeout_;
  planned_ = plan_is_current_ = true;
}

void Steward::sleep(int step) {
  if (!acts()) return reach(step);
  confirm_identity();
  const bool wears = ladder_.has_budget() && step >= ladder_.first_wearing && !used_cycle_;
  const bool complete = !context_.state_is_on_managed_disk;
  // A count that the last governor left there must not pass for complete, even if this wakes a
  // disk.
  const bool lasting = complete || !store_.has_warned();
  const Nanos delay = 2 * to_nanos(context_.settings.interval_s) + kSecond;
  const auto work = [this, step, wears, complete, lasting, delay] {
    const std::string& target = model_.state_names[ladder_.steps[step].state];
    actuator_->check();
    was_there_ = actuator_->was_in(target);
    const bool new_cycle = wears && !was_there_;
    if (new_cycle) {
      // On record before it happens, so that no crash can lose it.
      Budget ahead{cycles(), complete};
      ahead.cycles.add(now_);
      store_.save_budget(ahead, instant(), lasting);
    }
    if (traffic_.stirred(true)) return;
    job_result_ = true;
    try {
      actuator_->sleep(target, delay);
    } catch (const NotStarted&) {
      job_result_ = false;
      if (new_cycle) store_.save_budget({cycles(), complete}, instant(), lasting);
      throw;
    }
  };
  start_job(work, [this, step, delay](const std::string& failure) {
    const bool sent = job_result_;
    note_problem(failure);
    if (!failure.empty()) {
      // A command that failed may have stopped the disk all the same.
      if (sent) use_cycle(step);
      held_until_ = now_ + kRetry;
    } else if (sent) {
      awaited_step_ = step;
      awaited_until_ = now_ + 2 * delay;
      await_sleep();
    } else {
      restart(true);
    }
  });
}

void Steward::await_sleep() {
  if (actuator_->confirm_sleep()) {
    never_suspends_ = false;
    reach(std::exchange(awaited_step_, -1));
  } else if (now_ >= awaited_until_ && !std::exchange(never_suspends_, true)) {
    context_.system.log(hardware_.id + ": " + obstacle());
  }
}

void Steward::use_cycle(int step) {
  if (was_there_) return;
  std::visit([&](auto& manager) { manager.took_step(step, now_); }, manager_);
  used_cycle_ = used_cycle_ || step >= ladder_.first_wearing;
}

void Steward::reach(int step) {
  const int from = state();
  use_cycle(step);
  step_ = step;
  // Whatever stopped it, its wake-up will cost the same.
  totals_.governed.enter(model_, from, state());
  if (!was_there_ && !std::exchange(counted_sleep_, true)) ++totals_.governed.sleeps;
  held_until_ = now_ + std::max<Nanos>(to_nanos(model_.states[state()].enter_s) -
                                           to_nanos(model_.states[from].enter_s),
                                       0);
  next_check_ = held_until_ + to_nanos(context_.settings.check_interval_s);
  tell("is in " + model_.state_names[state()]);
}

void Steward::check_still_asleep() {
  const auto ask = [this] { job_result_ = actuator_->has_woken(model_.state_names[state()]); };
  const auto conclude = [this](const std::string& failure) {
    note_problem(failure);
    if (!job_result_) return;
    ++totals_.unseen_wakeups;
    restart(true);
  };
  if (method_ == Method::kRuntimePm) {
    // That takes no command, and must be known before the kernel suspends the device again.
    ask();
    conclude("");
  } else if (now_ >= next_check_ && hardware_.is_scsi_disk()) {
    next_check_ = now_ + to_nanos(context_.settings.check_interval_s);
    confirm_identity();
    start_job(ask, conclude);
  }
}

void Steward::wake() {
  owes_wake_ = true;
  confirm_identity();
  start_job([this] { actuator_->wake(); },
            [this](const std::string& failure) {
              owes_wake_ = !failure.empty();
              if (owes_wake_) held_until_ = now_ + kRetry;
              note_problem(failure);
            });
}

void Steward::finish(Nanos time) {
  const auto attempt = [this](const auto& action) {
    try {
      action();
    } catch (const std::exception& error) {
      note_problem(error.what());
    }
  };
  while (has_job()) {
    job_.wait();
    attempt([this] { collect_job(); });
  }
  if (!resumed_) account(time + offset_);
  if (!acts()) return;
  const std::optional<Hardware> found = relocate(context_.system.root(), hardware_);
  if (!found) return store_.drop_undo_file();
  hardware_ = *found;
  if (awaited_step_ >= 0) attempt([this] { await_sleep(); });
  attempt([this] { actuator_->end(); });
  // The last save needs to know, if this disk holds the state folder.
  if (step_ >= 0 || !context_.state_is_on_managed_disk) return;
  attempt([this] { seen_awake_ = actuator_->is_awake() ? now_ : seen_awake_; });
}

void Steward::confirm_identity() {
  std::optional<Hardware> found = relocate(context_.system.root(), hardware_);
  if (!found) throw std::runtime_error(hardware_.kernel + " has gone");
  hardware_ = std::move(*found);
}

void Steward::start_job(std::function<void()> work, Sequel sequel) {
  job_result_ = false;
  sequel_ = std::move(sequel);
  job_ = context_.system.start(std::move(work));
  collect_job();
}

/// Says whether the steward is free.
bool Steward::collect_job() {
  if (!has_job()) return true;
  if (job_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  std::string failure;
  try {
    job_.get();
  } catch (const std::runtime_error& error) {
    failure = error.what();
  }
  std::exchange(sequel_, {})(failure);
  return !has_job();
}

void Steward::note_problem(const std::string& failure) {
  // Once only: the log may be on a disk that is meant to sleep.
  if (!failure.empty() && failure != problem_) context_.system.log(hardware_.id + ": " + failure);
  problem_ = failure;
}

void Steward::tell(const std::string& event) const {
  if (!context_.settings.verbose) return;
  context_.system.log(
      fmt::format("{} {}{}", hardware_.id, event, acts() ? "" : " (not really: observing)"));
}

const power::CycleLog& Steward::cycles() const {
  return std::visit([](const auto& manager) -> const power::CycleLog& { return manager.cycles; },
                    manager_);
}

bool Steward::is_surely_awake() const {
  return step_ < 0 && awaited_step_ < 0 && !has_job() &&
         now_ - seen_awake_ <= std::max(kSurelyAwake, to_nanos(context_.settings.interval_s));
}

std::string Steward::obstacle() const {
  if (never_suspends_) return "the kernel does not suspend it, though it is allowed to";
  if (ladder_.count == 0) return "it never sleeps, as no sleep state is within its limits";
  if (ladder_.cycles_per_day == 0 && ladder_.has_budget())
    return "its budget is 0 cycles a day, so it takes no state that wears it";
  return "";
}

DeviceStatus Steward::status() const {
  power::CycleLog recent = cycles();
  recent.advance(now_);
  DeviceStatus status{.id = hardware_.id,
                      .kernel = hardware_.kernel,
                      .method = method_,
                      .model = model_.name,
                      .state = step_ >= 0           ? model_.state_names[state()]
                               : now_ > idle_since_ ? "idle"
                                                    : "active",
                      .asleep = step_ >= 0,
                      .idle_s = to_seconds(now_ - idle_since_),
                      .cycles_used = recent.used(),
                      .totals = totals_,
                      .problem = problem_.empty() ? obstacle() : problem_};
  if (planned_ && ladder_.count > 0 && plan_[0] < kNever / 2)
    status.timeout_s = to_seconds(plan_[0]);
  if (ladder_.has_budget()) status.cycles_per_day = ladder_.cycles_per_day;
  return status;
}

}  // namespace poise::govern
