#include "experiment/sweep.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <deque>
#include <mutex>
#include <span>
#include <utility>

#include "experiment/sweep_results.hpp"
#include "gpu/gpu.hpp"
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

/// A GPU evaluates with the finished agent, whose own weights are then lost.
Score evaluate_member(const Trainer& trainer, const PolicyFile& policy, std::int64_t episodes) {
  const Config& config = trainer.config();
  if (config.backend != BackendId::kCuda) return evaluate(config, policy, episodes, 1);
  Agent& agent = trainer.agent();
  policy.load(std::bind_front(&Agent::visit_policy, &agent));
  agent.policy_replaced();
  return agent.play(config, {},
                    {static_cast<std::uint64_t>(config.seed), Stream::kEvaluation, 0, episodes});
}

bool on_gpu(const SweepPlan::Point& point) { return point.config.backend == BackendId::kCuda; }

Json member_record(const SweepPlan& plan, std::int64_t member, const Trainer& trainer,
                   double seconds) {
  Json record = {{"member", member}, {"seed", trainer.config().seed}};
  record.update(trainer.summary());
  record["training_return"] = or_null(trainer.curve().mean());
  record["eval_successes"] = record["eval_mean_return"] = nullptr;
  if (plan.eval_episodes > 0) {
    if (std::string policy = trainer.policy_bytes(); !policy.empty()) {
      const Score score =
          evaluate_member(trainer, PolicyFile(std::move(policy), "the policy"), plan.eval_episodes);
      if (trainer.config().counts_successes()) record["eval_successes"] = score.successes;
      record["eval_mean_return"] = score.mean_return();
    }
  }
  record["seconds"] = seconds;
  record["curve"] = trainer.curve().json();
  return record;
}

/// Members of one point that train together.
using Group = std::span<const std::int64_t>;

/// Returns the records of the members that finished.
std::vector<Json> run_in_folders(const SweepPlan& plan, Group group,
                                 const std::filesystem::path& folder,
                                 const std::atomic<bool>& stop) {
  std::vector<Json> records;
  for (const std::int64_t member : group) {
    const std::filesystem::path path = folder / "runs" / std::to_string(member);
    Run run = Run::exists(path) ? Run::resume(path, {}, 1)
                                : Run::start(plan.member_config(member), path, 1);
    const double seconds = run.train(stop)["seconds"];
    if (run.trainer().finished())
      records.push_back(member_record(plan, member, run.trainer(), seconds));
  }
  return records;
}

struct Member {
  std::int64_t number;
  Trainer trainer;
  /// Its equal share of its group's time.
  double seconds = 0;

  void visit_state(TensorVisitor& visit) {
    visit({"member", "seconds"}, scalar_of(seconds));
    trainer.visit_state(visit);
  }
};

/// The same with no run folders. Most members finish before a checkpoint is due, and write nothing.
std::vector<Json> run_in_memory(const SweepPlan& plan, Group group,
                                const std::filesystem::path& folder,
                                const std::atomic<bool>& stop) {
  Stopwatch stopwatch;
  std::deque<Member> members;
  std::vector<Trainer*> trainers;
  for (const std::int64_t number : group) {
    Member& member = members.emplace_back(Member{number, Trainer(plan.member_config(number), 1)});
    trainers.push_back(&member.trainer);
    if (const auto path = member_checkpoint(folder, number); std::filesystem::exists(path)) {
      load_checkpoint(path, std::bind_front(&Member::visit_state, &member));
      member.trainer.restored();
    }
  }
  const auto share_time = [&] {
    const double share = std::exchange(stopwatch, {}).seconds() / static_cast<double>(group.size());
    for (Member& member : members) member.seconds += share;
  };
  const auto save = [&](Member& member) {
    save_checkpoint(member_checkpoint(folder, member.number),
                    std::bind_front(&Member::visit_state, &member));
  };
  Trainer::run_together(trainers, stop, {.on_checkpoint = [&] {
                          share_time();
                          std::ranges::for_each(members, save);
                        }});
  share_time();

  std::vector<Json> records;
  for (Member& member : members) {
    if (member.trainer.finished()) {
      records.push_back(member_record(plan, member.number, member.trainer, member.seconds));
    } else {
      save(member);
    }
  }
  return records;
}

/// Small tables go in groups, but never so large that a thread is left without work.
std::vector<Group> form_groups(const SweepPlan& plan, Group pending, int threads) {
  constexpr std::uint64_t kMaxGroupBytes = 64 << 20;
  const std::size_t per_thread = (pending.size() + threads - 1) / threads;
  std::vector<Group> groups;
  while (!pending.empty()) {
    const std::int64_t point = pending.front() / plan.seeds;
    const Config& config = plan.points[point].config;
    std::size_t most = 1;
    if (config.algo != Algo::kDqn && !plan.keep_runs && !plan.external) {
      most = std::min<std::size_t>(
          {Agent::kMaxGroup, per_thread, kMaxGroupBytes / learner_bytes(config)});
    }
    std::size_t size = 1;
    while (size < std::min(most, pending.size()) && pending[size] / plan.seeds == point) ++size;
    groups.push_back(pending.first(size));
    pending = pending.subspan(size);
  }
  return groups;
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

bool uses_gpu(const SweepPlan& plan) { return std::ranges::any_of(plan.points, on_gpu); }

int threads_that_fit(const SweepPlan& plan, int threads) {
  if (std::ranges::all_of(plan.points, on_gpu)) {
    // Each run folder holds files open, and a process may often have only 1,024.
    constexpr std::int64_t kMaxOpenRuns = 200;
    threads = static_cast<int>(std::min(plan.members(), plan.keep_runs ? kMaxOpenRuns : INT_MAX));
  }
  for (const SweepPlan::Point& point : plan.points) {
    if (on_gpu(point)) threads = std::min(threads, gpu::Gpu::get().agents_at_once(point.config));
  }
  const Config& largest = std::ranges::max_element(plan.points, {}, [](const auto& point) {
                            return learner_bytes(point.config);
                          })->config;
  const std::uint64_t bytes = learner_memory(largest).bytes();
  if (plan.external && !plan.external->another()) return 1;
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

  const std::vector<Group> groups = form_groups(plan, pending, options.threads);
  const auto run_group = plan.keep_runs ? run_in_folders : run_in_memory;
  SweepWork work;
  std::mutex work_mutex;
  share_out(std::ssize(groups), options.threads, [&](WorkQueue& queue) {
    for (auto item = queue.next(); item && !stop; item = queue.next()) {
      for (const Json& record : run_group(plan, groups[*item], folder, stop)) {
        journal.add(record);
        std::filesystem::remove(member_checkpoint(folder, record["member"]));

        const std::lock_guard lock(work_mutex);
        work.steps += record["steps"].get<std::int64_t>();
        work.episodes += record["episodes"].get<std::int64_t>();
        work.solved += record["solved"] == true ? 1 : 0;
        options.on_progress(++work.runs, std::ssize(pending));
      }
    }
  });
  journal.sync();
  return work;
}

}  // namespace poise
