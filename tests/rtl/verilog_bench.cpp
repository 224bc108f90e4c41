// poise_bench.vhd again, for the Verilog under Verilator. Registers start at random.
// Usage: verilog_bench STEM
#include <Vpoise_power.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>

namespace {

class Bench {
 public:
  explicit Bench(const std::string& stem) : events_(stem + ".events") {
    top_.rst = top_.active = 1;
    top_.psel = top_.penable = top_.pwrite = top_.skip_ticks = 0;
    cycle();
    cycle();
    top_.rst = 0;
  }

  void perform(char letter, std::uint32_t first, std::uint32_t second) {
    if (letter == 'W' || letter == 'R') {
      top_.psel = 1;
      top_.pwrite = letter == 'W';
      top_.paddr = first;
      top_.pwdata = second;
      return;
    }
    if (letter == 'A') top_.active = first;
    top_.skip_ticks = letter == 'K' ? first : 0;
    top_.rst = letter == 'X';
    while (second-- > 0) cycle();
  }

  bool finished() { return events_.peek() == EOF; }

 private:
  void expect(char kind, std::uint64_t value) {
    char seen[32];
    std::snprintf(seen, sizeof seen, "%c %08X %016" PRIX64, kind, clocks_, value);
    std::string wanted;
    if (std::getline(events_, wanted) && wanted == seen) return;
    std::printf("mismatch: %s in place of %s\n", seen, wanted.c_str());
    std::exit(1);
  }

  void cycle() {
    top_.clk = 0;
    top_.eval();
    const bool done = clocks_ >= 0 && top_.pready;
    if (clocks_ >= 0) {
      if (top_.decided > std::exchange(was_decided_, top_.decided)) expect('D', top_.winner);
      if (top_.sleep != std::exchange(was_asleep_, top_.sleep)) expect('S', top_.sleep);
      if (top_.trace_kind != 0) expect("?EFR"[top_.trace_kind], top_.trace_data);
      if (done) expect('B', std::uint64_t{top_.pslverr} << 32 | (top_.pwrite ? 0 : top_.prdata));
    }
    ++clocks_;
    top_.clk = 1;
    top_.eval();
    top_.penable = top_.psel = top_.psel && !done;
  }

  Vpoise_power top_;
  std::ifstream events_;
  int clocks_ = -2;
  bool was_decided_ = false;
  bool was_asleep_ = false;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  Verilated::randSeed(1);
  Verilated::randReset(2);
  Bench bench(arguments[1]);
  std::ifstream script(arguments[1] + std::string(".script"));
  char letter = 0;
  for (std::uint32_t first = 0, second = 0; script >> std::hex >> letter >> first >> second;) {
    bench.perform(letter, first, second);
  }
  const bool matched = script.eof() && bench.finished();
  std::puts(matched ? "matched" : "mismatch: events are missing at the end");
  return matched ? 0 : 1;
}
