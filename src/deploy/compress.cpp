#include "deploy/compress.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "deploy/prune.hpp"
#include "deploy/quantise.hpp"
#include "deploy/skill.hpp"
#include "deploy/student.hpp"
#include "support/error.hpp"
#include "train/resolve.hpp"

namespace poise::deploy {
namespace {

constexpr int kMaxCourses = 24;
/// A small network often settles badly, and then a new start does more than further courses.
constexpr int kCoursesPerStart = 4;

/// A race to finish has short episodes whose returns vary widely. With few of them, the best of
/// many candidates would only be the luckiest. A user's environment is too slow for more.
std::int64_t trial_episodes(const Config& config, std::int64_t episodes) {
  return facts_of(config).goal == Goal::kFinish && !config.external ? 8 * episodes : episodes;
}

template <class Flat>
std::string file_bytes(const Config& config, Flat policy, Precision precision) {
  return policy_file_bytes(config, std::bind_front(&Flat::visit_state, &policy), precision);
}

}  // namespace

Compressor::Compressor(const Config& config, const PolicyFile& original, std::int64_t episodes,
                       int threads, Progress progress)
    : config_(config),
      original_(original),
      episodes_(trial_episodes(config, episodes)),
      threads_(threads),
      progress_(std::move(progress)),
      teacher_(config, original),
      lessons_(config, std::bind_front(&Policy::act, &teacher_)) {}

bool Compressor::is_plain(const Recipe& recipe) const {
  return !recipe.distil && recipe.prune == 0 && recipe.precision == original_.precision();
}

Config Compressor::config_for(const Recipe& recipe) const {
  Config config = config_;
  if (recipe.distil) {
    // Through the settings, for their limits and the task's tuned defaults.
    config =
        resolve(original_.settings() + Assignments{{"algo", "dqn"},
                                                   {"dqn.activation", "relu"},
                                                   {"dqn.hidden", *recipe.distil, "--distil"}});
    config.seed = config_.seed;
    config.rig = config_.rig;
    config.external = config_.external;
    config.episode = config_.episode;
  } else if (!is_plain(recipe) && original_.precision() != Precision::kF32) {
    throw InputError(
        "{} is already {}: start from the policy that it was made from, or use --distil",
        original_.origin(), name_of(original_.precision()));
  } else if (recipe.prune > 0 && (config.algo != Algo::kDqn || config.hidden.empty())) {
    throw InputError("--prune removes hidden units, and this policy has none; try --distil");
  }
  for (int& width : config.hidden) {
    width = std::max(1, static_cast<int>(std::lround(width * (1 - recipe.prune))));
  }
  return config;
}

void Compressor::try_out(Candidate& candidate) {
  constexpr std::int64_t kOtherSeeds = std::int64_t{1} << 52;
  const auto score = [&](Config config, const PolicyFile& file, std::int64_t episodes) {
    config.seed += kOtherSeeds;
    return evaluate(config, file, episodes, threads_);
  };
  if (!original_trial_) original_trial_ = score(config_, original_, episodes_);
  // A poor candidate shows itself in a few episodes.
  const PolicyFile file = candidate.file();
  candidate.trial = score(candidate.config, file, std::min<std::int64_t>(episodes_, 32));
  if (candidate.trial.episodes < episodes_ &&
      kKeepsSkill.allows(*original_trial_, candidate.trial)) {
    candidate.trial = score(candidate.config, file, episodes_);
  }
  candidate.as_good =
      candidate.trial.episodes == episodes_ && kAsGood.allows(*original_trial_, candidate.trial);
}

Candidate Compressor::unchanged(const Recipe& recipe) {
  return {recipe, config_,
          recipe.precision == Precision::kF32
              ? file_bytes(config_, FloatPolicy(config_, original_), recipe.precision)
              : file_bytes(config_, IntegerPolicy(config_, original_), recipe.precision)};
}

Candidate Compressor::make(const Recipe& recipe) {
  const Config config = config_for(recipe);
  if (is_plain(recipe)) return unchanged(recipe);

  std::optional<FloatPolicy> policy;
  if (!recipe.distil) policy.emplace(config_, original_);
  if (policy && recipe.prune > 0) policy = prune(config_, *policy, config, lessons_);
  std::optional<Quantiser> quantiser;
  if (recipe.precision != Precision::kF32) quantiser.emplace(config, recipe.precision, lessons_);

  Candidate best{.as_good = false};
  const auto consider = [&](const FloatPolicy& made, int courses) {
    Candidate candidate{recipe, config,
                        quantiser ? file_bytes(config, quantiser->quantise(made), recipe.precision)
                                  : file_bytes(config, made, recipe.precision),
                        courses};
    try_out(candidate);
    if (best.bytes.empty() || candidate.as_good || scores_higher(candidate.trial, best.trial))
      best = candidate;
    return candidate.file();
  };
  if (policy) consider(*policy, 0);
  if (best.as_good || (policy && !recipe.fine_tune)) return best;

  std::optional<Student> student;
  // Sixteen bits round too finely to be worth learning around.
  const bool learns_rounded =
      quantiser && recipe.fine_tune && recipe.precision != Precision::kInt16;
  Lessons lessons = lessons_;
  Random random = random_for(config.seed, Stream::kReplay);
  for (int course = 1; course <= kMaxCourses && !best.as_good; ++course) {
    progress_((course - 1.0) / kMaxCourses, config);
    if (config.algo == Algo::kDqn) {
      if (!student || (recipe.distil && course % kCoursesPerStart == 1)) {
        lessons = lessons_;
        student.emplace(config, recipe.distil ? std::nullopt : policy, lessons,
                        Random{random.bits()});
      }
      policy = student->study(lessons, learns_rounded ? &*quantiser : nullptr);
    } else {
      correct_table(policy.value(), quantiser.value(), lessons, random);
    }
    Policy driver(config, consider(*policy, course));
    lessons.add_drives(std::bind_front(&Policy::act, &driver));
  }
  return best;
}

}  // namespace poise::deploy
