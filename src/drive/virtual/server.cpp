#include "drive/virtual/server.hpp"

#include <termios.h>

#include <cmath>
#include <cstdlib>
#include <optional>
#include <thread>

#include "drive/descriptor.hpp"
#include "drive/supervisor.hpp"
#include "poise/link/device.hpp"
#include "support/files.hpp"

namespace poise::drive {
namespace {

/// A pseudo-terminal, with a symbolic link to the host's end.
class Terminal {
 public:
  explicit Terminal(std::filesystem::path link)
      : link_(std::move(link)), master_(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    termios mode{};
    if (unlockpt(*master_) != 0 || tcgetattr(*master_, &mode) != 0) {
      throw_file_error("open", "a pseudo-terminal");
    }
    cfmakeraw(&mode);
    tcsetattr(*master_, TCSANOW, &mode);
    const std::filesystem::path target = ptsname(*master_);
    // A killed server leaves its link, to a terminal that is gone or is now ours.
    std::error_code no_link;
    const std::filesystem::path old = std::filesystem::read_symlink(link_, no_link);
    if (old.parent_path() == target.parent_path() && (old == target || !exists(old))) {
      std::filesystem::remove(link_);
    }
    if (symlink(target.c_str(), link_.c_str()) != 0) {
      throw InputError("cannot make {}: {}", link_.string(), std::strerror(errno));
    }
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { unlink(link_.c_str()); }

  [[nodiscard]] const Descriptor& master() const { return master_; }

 private:
  std::filesystem::path link_;
  Descriptor master_;
};

/// The Board of the same serial::Device that the example sketch runs.
class Server {
 public:
  Server(Apparatus& apparatus, const ServerOptions& options)
      : apparatus_(apparatus), options_(options), terminal_(options.port) {
    if (!options.trace.empty()) {
      trace_.emplace(options.trace);
      trace_->write("time_s,duty,angle_rad,position_m,held,faulty\n");
    }
  }

  void run(const std::atomic<bool>& stop) {
    constexpr int kAboveTheHost = 55;
    if (!options_.stepped) raise_priority(kAboveTheHost);
    const auto nap = std::chrono::milliseconds(options_.stepped ? 20 : 1);
    while (!stop && !struck_by(Mishap::kUnplug)) {
      const int events = terminal_.master().wait(Clock::now() + nap);
      if (!options_.stepped) pass(std::llround(1e6 * seconds_in(Clock::now() - born_)) - now());
      if (!receive() && events != 0) {
        // No host has the port open, which poll() will keep saying at once.
        run_on_alone();
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }
    receive();
    run_on_alone();
    if (trace_) trace_->commit();
  }

  [[nodiscard]] std::uint32_t micros() const { return static_cast<std::uint32_t>(now()); }

  std::uint8_t begin(std::uint32_t period_us) {
    period_us_ = period_us;
    return static_cast<std::uint8_t>(
        (options_.stepped ? serial::kSteppedClock : 0) |
        (options_.incremental ? serial::kIncrementalAngle | serial::kIncrementalPosition : 0));
  }

  bool sense(Cue cue, std::int32_t& angle, std::int32_t& position) {
    if (cue == Cue::kHandsOff && apparatus_.held() && !mishap_at_) {
      mishap_at_ = now() + std::llround(options_.mishap_s * 1e6);
    }
    // A stepped poll comes at the end of the period that its cue applies to.
    apparatus_.follow(cue);
    if (options_.stepped) pass(period_us_);
    const Counts counts = apparatus_.read();
    if (!struck_by(Mishap::kFreeze)) angle_ = static_cast<std::int32_t>(counts.angle);
    angle = angle_;
    position = static_cast<std::int32_t>(counts.position);
    if (struck_by(Mishap::kJump)) angle = (angle + Apparatus::kCounts / 3) % Apparatus::kCounts;
    return !struck_by(Mishap::kSensor);
  }

  void drive(std::int32_t duty) {
    if (duty == std::exchange(duty_, duty)) return;
    apparatus_.set_duty(static_cast<float>(duty) / serial::kFullDuty);
    record();
  }

  void send(const std::uint8_t* bytes, std::uint8_t size) {
    serial::Decoder decoder;
    for (int i = 0; i < size; ++i) decoder.take(bytes[i]);
    serial::Message reply = decoder.message();
    if (struck_by(Mishap::kStale)) std::ranges::copy(last_reply_.words, reply.words);
    last_reply_ = reply;
    serial::Frame frame =
        serial::encode(reply, serial::kVersion + (options_.mishap == Mishap::kVersion ? 1 : 0));
    if (struck_by(Mishap::kGarble)) frame.bytes[frame.size / 2] ^= 0x10;
    if (struck_by(Mishap::kSilence) || struck_by(Mishap::kUnplug)) return;
    std::ignore = write(*terminal_.master(), frame.bytes, frame.size);
  }

 private:
  [[nodiscard]] std::int64_t now() const { return apparatus_.micros(); }
  [[nodiscard]] bool struck_by(Mishap mishap) const { return faulty_ && options_.mishap == mishap; }

  bool receive() {
    std::array<std::uint8_t, 256> bytes;
    const ssize_t size = read(*terminal_.master(), bytes.data(), bytes.size());
    for (ssize_t i = 0; i < size && !struck_by(Mishap::kSilence); ++i) device_.receive(bytes[i]);
    return size > 0;
  }

  void pass(std::int64_t micros) {
    constexpr std::int64_t kWatchEvery = 1000;
    for (; micros > 0; micros -= kWatchEvery) {
      apparatus_.advance(std::min(micros, kWatchEvery));
      device_.watch();
      if (faulty_ || options_.mishap == Mishap::kNone || !mishap_at_ || now() < *mishap_at_)
        continue;
      faulty_ = true;
      record();
      if (struck_by(Mishap::kRestart)) device_.disarm();
    }
  }

  /// A stepped clock cannot wait for a host that has gone, or the watchdog would never act.
  void run_on_alone() {
    while (duty_ != 0 && (options_.stepped || struck_by(Mishap::kUnplug))) pass(period_us_);
  }

  /// In real time, the clock is the machine's monotonic one, which other programs can read.
  void record() {
    if (!trace_) return;
    const double start = options_.stepped ? 0 : seconds_in(born_.time_since_epoch());
    trace_->write(fmt::format(
        "{:.6f},{:.5f},{:.5f},{:.5f},{:d},{:d}\n", start + static_cast<double>(now()) / 1e6,
        static_cast<double>(duty_) / serial::kFullDuty, apparatus_.motion()[0],
        apparatus_.motion()[2], apparatus_.held(), faulty_));
  }

  Apparatus& apparatus_;
  const ServerOptions& options_;
  Terminal terminal_;
  serial::Device<Server> device_{*this};
  std::optional<AtomicFile> trace_;
  Clock::time_point born_ = Clock::now();
  std::int64_t period_us_ = 0;
  std::int32_t duty_ = 0;
  std::int32_t angle_ = 0;
  serial::Message last_reply_{};
  std::optional<std::int64_t> mishap_at_;
  bool faulty_ = false;
};

}  // namespace

void serve(Apparatus& apparatus, const ServerOptions& options, const std::atomic<bool>& stop,
           const std::function<void()>& on_ready) {
  Server server(apparatus, options);
  on_ready();
  server.run(stop);
}

}  // namespace poise::drive
