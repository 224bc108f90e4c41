#include "experiment/sweep.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <optional>

#include "experiment/sweep_results.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "train/checkpoint.hpp"
#include "train/memory.hpp"
#include "train/run.hpp"

namespace poise {
namespace {

std::filesystem::path member_checkpoint(const std::filesystem::path& folder, std::int64_t member) {
  return folder / fmt::format("member-{}.checkpoint", member);
}

Json member_record(const SweepPlan& plan, std::int64_t member, const Trainer& trainer,
                   double seconds) {
  Json record = {{"member", member}, {"seed", trainer.config().seed}};
  record.update(trainer.summary());
  record["training_return"] = or_null(trainer.curve().mean());
  record["eval_successes"] = record["eval_mean_return"] = nullptr;
  if (plan.eval_episodes > 0) {
    if (std::string policy = trainer.policy_bytes(); !policy.empty()) {
      const Score score = evaluate(trainer.config(), PolicyFile(std::move(policy), "the policy"),
                                   plan.eval_episodes, 1);
      record["eval_successes"] = score.successes;
      record["eval_mean_return"] = score.mean_return();
    }
  }
  record["seconds"] = seconds;
  record["curve"] = trainer.curve().json();
  return record;
}

/// Gives nothing if it was stopped.
std::optional<Json> run_in_folder(const SweepPlan& plan, std::int64_t member,
                                  const std::filesystem::path& folder,
                                  const std::atomic<bool>& stop) {
  const std::filesystem::path path = folder / "runs" / std::to_string(member);
  Run run = Run::exists(path) ? Run::resume(path, {}, 1)
                              : Run::start(plan.member_config(member), path, 1);
  const double seconds = run.train(stop)["seconds"];
  if (!run.trainer().finished()) return std::nullopt;
  return member_record(plan, member, run.trainer(), seconds);
}

/// Most members finish long before their first checkpoint, and so write nothing.
std::optional<Json> run_in_memory(const SweepPlan& plan, std::int64_t member,
                                  const std::filesystem::path& folder,
                                  const std::atomic<bool>& stop) {
  const Stopwatch stopwatch;
  const std::filesystem::path path = member_checkpoint(folder, member);
  Trainer trainer(plan.member_config(member), 1);
  double seconds = 0;
  const StateLister state = [&](TensorVisitor& visit) {
    visit({"member", "seconds"}, scalar_of(seconds));
    trainer.visit_state(visit);
  };
  if (std::filesystem::exists(path)) {
    load_checkpoint(path, state);
    trainer.restored();
  }
  const double earlier_seconds = seconds;
  const auto save = [&] {
    seconds = earlier_seconds + stopwatch.seconds();
    save_checkpoint(path, state);
  };
  trainer.run(stop, {.on_checkpoint = save});
  if (trainer.finished()) {
    return member_record(plan, member, trainer, earlier_seconds + stopwatch.seconds());
  }
  save();
  return std::nullopt;
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  Shard shard{-1, 0};
  const char* const end = text.data() + text.size();
  const char* const slash = std::from_chars(text.data(), end, shard.index).ptr;
  if (slash == end || *slash != '/' || std::from_chars(slash + 1, end, shard.count).ptr != end ||
      shard.count < 1 || shard.count > SweepPlan::kMaxMembers || shard.index < 0 ||
      shard.index > shard.count) {
    throw InputError("--shard must be I/N with I from 0 to N, not '{}'", text);
  }
  shard.index %= shard.count;
  return shard;
}

int threads_that_fit(const SweepPlan& plan, int threads) {
  const Config& largest = std::ranges::max_element(plan.points, {}, [](const auto& point) {
                            return learner_bytes(point.config);
                          })->config;
  const std::uint64_t bytes = learner_memory(largest).bytes();
  // A table is also copied as the best policy, and again for its evaluation.
  const std::uint64_t copies = largest.algo == Algo::kDqn ? 1 : 4;
  return static_cast<int>(std::clamp<std::uint64_t>(memory_limit() / (bytes * copies), 1, threads));
}

SweepWork run_sweep(const SweepPlan& plan, const std::filesystem::path& folder,
                    const SweepOptions& options, const std::atomic<bool>& stop) {
  const auto [index, count] = options.shard;
  Journal journal(folder, fmt::format("shard-{}-of-{}", index, count));
  const std::vector<bool> finished = finished_members(folder, plan);
  std::vector<std::int64_t> pending;
  for (std::int64_t member = index; member < plan.members(); member += count) {
    if (!finished[member]) pending.push_back(member);
  }

  SweepWork work;
  std::mutex work_mutex;
  share_out(std::ssize(pending), options.threads, [&](WorkQueue& queue) {
    for (auto item = queue.next(); item && !stop; item = queue.next()) {
      const std::int64_t member = pending[*item];
      const auto record =
          (plan.keep_runs ? run_in_folder : run_in_memory)(plan, member, folder, stop);
      if (!record) return;
      journal.add(*record);
      std::filesystem::remove(member_checkpoint(folder, member));

      const std::lock_guard lock(work_mutex);
      work.steps += record->at("steps").get<std::int64_t>();
      work.episodes += record->at("episodes").get<std::int64_t>();
      work.solved += record->at("solved") == true ? 1 : 0;
      options.on_progress(++work.runs, std::ssize(pending));
    }
  });
  journal.sync();
  return work;
}

}  // namespace poise
