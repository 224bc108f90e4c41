#include "power/traces/period_builder.hpp"

#include <algorithm>

namespace poise::power {

void PeriodBuilder::release(std::size_t count) {
  // Small enough to stay in the cache while every policy reads it.
  constexpr std::size_t kBatch = 4096;
  if (!sorted_) std::ranges::sort(pending_, {}, &Request::start);
  sorted_ = true;
  BusyPeriod open = open_.value_or(BusyPeriod{.requests = 0});
  for (const Request& request : std::span(pending_).first(count)) {
    const BusyPeriod next{request.start - earliest_, request.end - earliest_};
    if (next.start <= open.end) {
      open.end = std::max(open.end, next.end);
      ++open.requests;
      continue;
    }
    batch_.push_back(open);
    open = next;
    if (batch_.size() < kBatch) continue;
    sink_(batch_);
    batch_.clear();
  }
  open_ = open;
  floor_ = pending_[count - 1].start;
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(count));
}

bool PeriodBuilder::finish() {
  if (!pending_.empty()) release(pending_.size());
  if (!open_) return false;
  batch_.push_back(*open_);
  sink_(batch_);
  return true;
}

}  // namespace poise::power
