// Governs 24 fake disks through a simulated year and prints what the process holds, as JSON.

#include <malloc.h>

#include <cmath>
#include <iterator>

#include "govern/fake_machine.hpp"
#include "govern/governor.hpp"
#include "poise/core/random.hpp"

namespace {

using namespace poise::govern;

long resident_kilobytes() {
  std::ifstream status("/proc/self/status");
  long kilobytes = 0;
  for (std::string word; status >> word && word != "VmRSS:";) {
  }
  status >> kilobytes;
  return kilobytes;
}

struct UsedDisk {
  test::FakeDisk* disk;
  Nanos next_request = 0;
};

void run_year() {
  test::FakeMachine machine;
  // Slower than the defaults, so that a year takes minutes.
  Settings settings{.interval_s = 10, .check_interval_s = 600};
  settings.default_folders(machine.root());
  std::vector<UsedDisk> disks;
  for (char letter = 'a'; letter < 'a' + 24; ++letter) {
    const std::string name = std::string("sd") + letter;
    disks.push_back({&machine.plug(name, "ata-" + name)});
    settings.devices.push_back({.name = name});
  }
  Governor governor(machine, settings);
  poise::Random random{1};
  for (const int day : {1, 30, 180, 365}) {
    for (; machine.time.boot < day * poise::power::kDay; machine.pass(10 * kSecond)) {
      for (auto& [disk, next_request] : disks) {
        if (next_request > machine.time.boot) continue;
        disk->use();
        next_request += poise::power::to_nanos(100 * std::exp(2 * random.normal()));
      }
      governor.poll();
    }
    long sleeps = 0;
    for (const UsedDisk& used : disks) sleeps += used.disk->sleeps;
    fmt::print(R"({}{{"day":{},"sleeps":{},"heap_bytes":{},"resident_kb":{},"open_files":{}}})",
               day == 1 ? '[' : ',', day, sleeps, mallinfo2().uordblks, resident_kilobytes(),
               std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
  }
  fmt::print("]\n");
}

}  // namespace

int main() try { run_year(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
