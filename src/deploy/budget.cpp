#include "deploy/budget.hpp"

#include <algorithm>

#include "deploy/skill.hpp"
#include "deploy/subject.hpp"
#include "support/error.hpp"

namespace poise::deploy {
namespace {

/// A bound exceeds a measured size by less than this.
constexpr std::int64_t kSlackBytes = 1024;

/// The hidden layers worth distilling into: the widest of two layers and of one that fit, and
/// narrower ones, which are sometimes luckier.
std::vector<std::vector<int>> student_shapes(const Compressor& compressor, Recipe recipe,
                                             const Budget& budget) {
  constexpr int kWidest = 64;
  const auto widest = [&](int depth) {
    int width = kWidest;
    for (; width > 0; --width) {
      recipe.distil = std::vector(depth, width);
      if (budget.bound(compressor.config_for(recipe), recipe.precision) <= budget.flash_bytes)
        break;
    }
    return width;
  };
  std::vector<std::vector<int>> shapes;
  if (const int width = widest(2); width >= 4) shapes.push_back({width, width});
  const int width = widest(1);
  if (width >= 2) shapes.push_back({width});
  if (width >= 8) shapes.push_back({width / 2});
  shapes.emplace_back();
  return shapes;
}

/// A thousandth of the return is not worth more flash and instructions. The best is last.
void prefer_smallest_equal(std::vector<Candidate>& ranked) {
  constexpr Tolerance kEqual = {0, 0.001, 0};
  const Candidate& best = ranked.back();
  const auto chosen = std::ranges::min_element(ranked, {}, [&](const Candidate& candidate) {
    const bool equal =
        candidate.as_good == best.as_good && kEqual.allows(best.trial, candidate.trial);
    return equal ? weight_bytes(candidate.config, candidate.recipe.precision) : INT64_MAX;
  });
  std::rotate(chosen, chosen + 1, ranked.end());
}

}  // namespace

std::vector<Candidate> fit_budget(Compressor& compressor, Recipe recipe, bool keep_precision,
                                  const Budget& budget) {
  std::vector<Candidate> tried;
  std::int64_t least = INT64_MAX;
  const auto attempt = [&](const Recipe& option) {
    std::int64_t bytes = budget.bound(compressor.config_for(option), option.precision);
    if (bytes <= budget.flash_bytes + (budget.measure ? kSlackBytes : 0)) {
      Candidate candidate = compressor.make(option);
      if (budget.measure) bytes = budget.measure(candidate);
      if (bytes <= budget.flash_bytes) tried.push_back(std::move(candidate));
    }
    least = std::min(least, bytes);
    return bytes <= budget.flash_bytes && tried.back().as_good;
  };

  for (const Precision precision : {Precision::kF32, Precision::kInt16, Precision::kInt8}) {
    if (!keep_precision) recipe.precision = precision;
    if (attempt(recipe)) return tried;
    if (keep_precision) break;
  }
  if (!recipe.distil && recipe.prune == 0) {
    for (const std::vector<int>& shape : student_shapes(compressor, recipe, budget)) {
      recipe.distil = shape;
      attempt(recipe);
    }
  }
  if (tried.empty()) {
    throw InputError("nothing fits in {} bytes of flash: the smallest export takes {}",
                     budget.flash_bytes, least);
  }
  std::ranges::stable_sort(tried, [](const Candidate& first, const Candidate& second) {
    if (first.as_good != second.as_good) return second.as_good;
    return scores_higher(second.trial, first.trial);
  });
  prefer_smallest_equal(tried);
  return tried;
}

}  // namespace poise::deploy
