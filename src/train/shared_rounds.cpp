#include "train/shared_rounds.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "support/parallel.hpp"
#include "train/policy.hpp"

namespace poise {
namespace {

/// The rounds that follow each other from `set` on, the last one first.
std::vector<Score> play_ahead(const Config& config, const PolicyFile& file, const EpisodeSet& set,
                              std::int64_t end, int threads) {
  const std::int64_t left = (end - set.first + set.count - 1) / set.count;
  std::vector<Score> scores(std::min<std::int64_t>(left, threads));
  share_out(std::ssize(scores), threads, [&](WorkQueue& queue) {
    Policy policy(config, file);
    while (const auto round = queue.next()) {
      const std::int64_t first = set.first + *round * set.count;
      scores.rbegin()[*round] =
          play(config, std::bind_front(&Policy::act, &policy),
               {set.seed, set.stream, first, std::min(set.count, end - first)});
    }
  });
  return scores;
}

}  // namespace

RoundPlayer sharing_rounds(const Config& config, RoundPlayer alone, StateLister policy,
                           std::int64_t end, int threads) {
  // Shorter episodes do not repay copying the network, and a table may be too large to copy.
  constexpr double kLongEpisodeSteps = 1000;
  if (threads == 1 || config.external || config.algo != Algo::kDqn ||
      config.backend == BackendId::kCuda) {
    return alone;
  }
  return [&config, alone = std::move(alone), policy = std::move(policy), end, threads,
          ahead = std::vector<Score>(), latest = Score()](const EpisodeSet& set) mutable {
    if (ahead.empty() && set.count == Policy::kBatch && latest.mean_steps() >= kLongEpisodeSteps &&
        all_finite(policy)) {
      const PolicyFile file(policy_file_bytes(config, policy), "the policy");
      ahead = play_ahead(config, file, set, end, threads);
    }
    if (ahead.empty()) return latest = alone(set);
    latest = ahead.back();
    ahead.pop_back();
    return latest;
  };
}

}  // namespace poise
