// From reset to board::run() and out again, with output through Arm's semihosting.
#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "board/board.hpp"

using Handler = void (*)();

// The linker script places these.
extern "C" {
extern std::uint32_t stack_bottom[], stack_top[], data_start[], data_end[], data_image[];
extern std::uint32_t bss_start[], bss_end[];
extern Handler constructors_start[], constructors_end[];
}

namespace board {
namespace {

constexpr std::uint32_t kUnusedStack = 0xDEADBEEF;
constexpr std::uintptr_t kTimerControl = 0x40000000;
constexpr std::uintptr_t kTimerValue = 0x40000004;
constexpr std::uintptr_t kTimerReload = 0x40000008;

volatile std::uint32_t& device(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);
}

void call_host(int operation, std::uintptr_t argument) {
  register int r0 asm("r0") = operation;
  register std::uintptr_t r1 asm("r1") = argument;
  asm volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

[[noreturn]] void stop(bool succeeded) {
  constexpr int kExit = 0x18;
  constexpr int kApplicationExit = 0x20026;
  constexpr int kRunTimeError = 0x20023;
  for (;;) call_host(kExit, succeeded ? kApplicationExit : kRunTimeError);
}

void fault() {
  print("fault 1\n");
  stop(false);
}

/// Counts a loop of known length, which shows whether QEMU was told to count instructions.
bool start_timer() {
  device(kTimerReload) = UINT32_MAX;
  device(kTimerControl) = 1;
  Tally tally;
  int rounds = 5000;
  tally.count([&] {
    asm volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds)::"cc");
  });
  tally.end_step();
  return std::abs(tally.most() - 10'000) <= 12;
}

[[gnu::noinline, noreturn]] void start() {
  std::copy(data_image, data_image + (data_end - data_start), data_start);
  std::fill(bss_start, bss_end, 0);
  std::uint32_t* in_use = nullptr;
  asm("mov %0, sp" : "=r"(in_use));
  std::fill(stack_bottom, in_use, kUnusedStack);
  std::for_each(constructors_start, constructors_end, [](Handler construct) { construct(); });
  if (!start_timer()) {
    print("The timer does not count instructions: run QEMU with -icount shift=7.\n");
    stop(false);
  }
  const bool succeeded = run();
  const std::uint32_t* deepest = std::find_if(
      stack_bottom, stack_top, [](std::uint32_t word) { return word != kUnusedStack; });
  report("stack_bytes", 4 * (stack_top - deepest));
  report("ram_bytes", 4 * (bss_end - stack_bottom));
  report("flash_bytes", reinterpret_cast<std::intptr_t>(data_image + (data_end - data_start)));
  stop(succeeded && deepest != stack_bottom);
}

}  // namespace

std::uint32_t ticks() { return ~device(kTimerValue); }

void print(const char* text) {
  constexpr int kWriteString = 0x04;
  call_host(kWriteString, reinterpret_cast<std::uintptr_t>(text));
}

void report(const char* key, std::int64_t value) {
  char text[24] = " ";
  *std::to_chars(text + 1, text + sizeof text - 2, value).ptr = '\n';
  print(key);
  print(text);
}

}  // namespace board

extern "C" void reset() {
#ifdef __ARM_FP
  constexpr std::uintptr_t kCoprocessorAccess = 0xE000ED88;
  board::device(kCoprocessorAccess) = 0xF << 20;
  asm volatile("dsb\nisb" ::: "memory");
#endif
  board::start();
}

// Reset, NMI and HardFault. No other exception is enabled.
[[gnu::section(".handlers"), gnu::used]] const Handler kHandlers[] = {reset, board::fault,
                                                                      board::fault};
