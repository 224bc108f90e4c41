#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "deploy/compress.hpp"

namespace poise::deploy {

struct Budget {
  std::int64_t flash_bytes;
  /// The flash for any policy of these settings, at most.
  std::function<std::int64_t(const Config&, Precision)> bound;
  /// What this one really takes. Empty if that cannot be measured.
  std::function<std::int64_t(const Candidate&)> measure;
};

/// The candidates that it tried within the budget, best last. The least change that is as good as
/// the original wins; failing that, the highest score, or the smallest that equals it. Unless
/// `keep_precision`, it chooses that too. Throws InputError if nothing fits.
std::vector<Candidate> fit_budget(Compressor& compressor, Recipe recipe, bool keep_precision,
                                  const Budget& budget);

}  // namespace poise::deploy
