// Runs an image as a desktop program, which is quick and counts no instructions.
#include <cinttypes>
#include <cstdio>

#include "board/board.hpp"

std::uint32_t board::ticks() { return 0; }

void board::print(const char* text) { std::fputs(text, stdout); }

void board::report(const char* key, std::int64_t value) {
  std::printf("%s %" PRId64 "\n", key, value);
}

int main() { return board::run() ? 0 : 1; }
