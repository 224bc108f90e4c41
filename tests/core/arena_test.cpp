#include "poise/core/arena.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <vector>

namespace poise {
namespace {

struct TwoArrays {
  TwoArrays(Arena& arena, std::uint64_t count)
      : letters(arena.take<char>(count)), numbers(arena.take<double>(count)) {}
  char* letters;
  double* numbers;
};

RC_GTEST_PROP(Arena, MeasuredBytesSufficeAtAnyAlignment, (std::uint8_t count, std::uint8_t lead)) {
  std::vector<std::byte> memory(lead + bytes_needed<TwoArrays>(count));
  Arena arena({memory.data() + lead, memory.size() - lead});
  const TwoArrays arrays(arena, count);
  const auto address = [](const void* pointer) { return std::uintptr_t(pointer); };
  RC_ASSERT(arena.fits());
  RC_ASSERT(address(arrays.numbers) % Arena::kAlignment == 0U);
  RC_ASSERT(address(arrays.letters + count) <= address(arrays.numbers));
  RC_ASSERT(address(arrays.numbers + count) <= address(memory.data() + memory.size()));
}

TEST(Arena, ARequestThatWouldOverflowDoesNotFit) {
  std::vector<std::byte> memory(1024);
  Arena arena(memory);
  EXPECT_EQ(arena.take<double>(std::uint64_t{1} << 61), nullptr);
  EXPECT_EQ(arena.take<char>(1), nullptr);
  EXPECT_FALSE(arena.fits());
}

TEST(Arena, WhatDoesNotFitComesFromTheOverflow) {
  alignas(Arena::kAlignment) std::array<std::byte, 128> small{};
  alignas(Arena::kAlignment) std::array<std::byte, 512> large{};
  Arena slow(large);
  Arena fast(small, &slow);
  EXPECT_EQ(fast.take<std::byte>(10), small.data());
  EXPECT_EQ(fast.take<std::byte>(65), large.data());
  EXPECT_EQ(fast.take<std::byte>(64), small.data() + 64);
  EXPECT_EQ(fast.take<std::byte>(1), large.data() + 128);
  EXPECT_TRUE(fast.fits());
  EXPECT_EQ(fast.take<std::byte>(512), nullptr);
  EXPECT_FALSE(fast.fits());
}

}  // namespace
}  // namespace poise
