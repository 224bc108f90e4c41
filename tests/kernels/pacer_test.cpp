#include "kernels/pacer.hpp"

#include <gtest/gtest.h>

namespace poise {
namespace {

TEST(Pacer, StaysCloseToTheFasterWayAsThatChanges) {
  constexpr int kJobs = 200'000;
  Pacer pacer;
  for (const double shared_cost : {0.5, 1.5, 0.6, 30.0}) {
    double total = 0;
    for (int job = 0; job < kJobs; ++job) {
      const double cost = pacer.share() ? shared_cost : 1;
      pacer.record(cost);
      total += cost;
    }
    EXPECT_LT(total / kJobs, 1.07 * std::min(shared_cost, 1.0)) << shared_cost;
  }
}

}  // namespace
}  // namespace poise
