#include <gtest/gtest.h>

#include <cstdlib>

#include "train/agent.hpp"
#include "train/resolve.hpp"

namespace {
int allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return operator new(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace poise {

TEST(Agent, StepsAllocateNothing) {
  for (const char* algo : {"q", "sarsa", "dqn"}) {
    const int at_start = allocations;
    const std::unique_ptr<Agent> agent = make_agent(resolve({{"algo", algo}}), 1);
    agent->finished.reserve(500);
    const int before = allocations;
    agent->train(std::array{agent.get()}, 500, 0);
    EXPECT_EQ(allocations, before);
    EXPECT_GT(before, at_start);
  }
}

}  // namespace poise
