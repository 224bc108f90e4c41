#include "cli/interrupt.hpp"

#include <CLI/CLI.hpp>

#include <csignal>

namespace poise::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> interrupting_signal = 0;

void note_interrupt(int signal) {
  interrupting_signal = signal;
  interrupted = true;
}

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  std::signal(SIGINT, note_interrupt);
  std::signal(SIGTERM, note_interrupt);
  // Under nohup it must stay ignored.
  if (std::signal(SIGHUP, note_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  // A limit on file size then fails the write, which is reported like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return interrupted;
}

void exit_if_interrupted() {
  if (interrupted) throw CLI::RuntimeError(128 + interrupting_signal);
}

}  // namespace poise::cli
