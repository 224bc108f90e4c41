#pragma once

#include <atomic>

namespace poise::cli {

/// From now on, Ctrl-C, SIGTERM and SIGHUP set the returned flag, so that work can be saved.
const std::atomic<bool>& catch_interrupts();

/// If one of them came, ends the command with the status that shells give that signal.
void exit_if_interrupted();

}  // namespace poise::cli
