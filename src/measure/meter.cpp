#include "measure/meter.hpp"

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <ctime>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "measure/ledger.hpp"
#include "measure/poller.hpp"
#include "measure/sensor.hpp"
#include "measure/sensors/process.hpp"
#include "measure/telemetry.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/names.hpp"

namespace poise::measure {
namespace {

const MeterOptions& checked(const MeterOptions& options) {
  // RAPL can wrap in under four minutes, and two wraps look like one.
  if (!(options.interval_s >= 0.001 && options.interval_s <= 60))
    throw InputError("the interval must be from 0.001 to 60 seconds");
  for (const double seconds : {options.idle_s, options.repeat_for_s}) {
    if (!(seconds >= 0 && seconds <= 86'400))
      throw InputError("idling or repeating must last from 0 to 86400 seconds");
  }
  const double idle_w = options.idle_power_w.value_or(0);
  if (!(idle_w >= 0 && idle_w < 1e6))
    throw InputError("the idle power must be from 0 to a million watts");
  return options;
}

bool wants_gpus(const MeterOptions& options) {
  return options.gpus || std::ranges::any_of(options.rails, [](const std::string& rail) {
           return lower_case(rail).find("gpu") != std::string::npos;
         });
}

}  // namespace

/// Energy counters are read by the caller at the very start and end, so they need no long run.
/// Everything is read at each interval by a thread, for which neither edge waits more than a
/// moment.
class Meter::Session {
 public:
  Session(const MeterOptions& options, const Machine& machine, std::shared_ptr<Process> process)
      : interval_s_(options.interval_s), process_(std::move(process)), problems_(machine.problems) {
    add(process_);
    for (const auto& sensor : machine.sensors) add(sensor);
    tidy_names(channels_);
    total_ = choose_total(channels_, options.rails);
  }
  ~Session() {
    if (!sampler_.joinable()) return;
    end_sampling();
    join_sampler();
    write_rows();
  }

  void start(const std::filesystem::path& telemetry) {
    if (sampler_.joinable()) throw std::logic_error("the meter is already running");
    ledger_ = {channels_, total_};
    write_error_ = 0;
    telemetry_name_ = telemetry.filename();
    if (!telemetry.empty()) {
      telemetry_.reset(std::fopen(telemetry.c_str(), "we"));
      if (!telemetry_) throw_file_error("write", telemetry);
      unwritten_ = telemetry_header(ledger_);
    }
    counters_.restart();
    gauges_.restart();
    stopping_ = false;
    started_unix_s_ =
        std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
    cpu_before_s_ = process_->cpu_seconds();
    Sample first = read_counters();
    started_ = Clock::now();
    first.time_s = 0;
    first_ = std::move(first);
    sampler_ = background_thread([this] { sample_until_stopped(); });
  }

  Cost read() {
    require_running();
    const std::lock_guard turn(turn_mutex_);
    record_first();
    return cost(record(read_counters()));
  }

  Cost stop() {
    require_running();
    end_sampling();
    Sample last = read_counters();
    join_sampler();
    record_first();
    const Sample recorded = record(std::move(last));
    write_rows();
    if (telemetry_ && std::fclose(telemetry_.release()) != 0) write_error_ = errno;
    return cost(recorded);
  }

 private:
  struct Sample {
    double time_s;
    double cpu_s;
    std::vector<double> values;
  };

  void add(const std::shared_ptr<Sensor>& sensor) {
    const bool counter = sensor == process_ || sensor->channels[0].method == Method::kCounter;
    (counter ? counters_ : gauges_).add(sensor, channels_.size());
    channels_.insert(channels_.end(), sensor->channels.begin(), sensor->channels.end());
  }

  void require_running() const {
    if (!sampler_.joinable()) throw std::logic_error("the meter is not running");
  }

  /// No sample begins after this.
  void end_sampling() {
    const std::lock_guard lock(stop_mutex_);
    stopping_ = true;
  }

  void join_sampler() {
    gauges_.set_deadline(Clock::now() + std::chrono::milliseconds(2));
    wake_.notify_all();
    sampler_.join();
  }

  Sample read_counters() {
    const std::lock_guard lock(counter_mutex_);
    std::vector<double> values(channels_.size(), kNoReading);
    counters_.poll(values);
    return {seconds_since(started_), process_->cpu_seconds() - cpu_before_s_, std::move(values)};
  }

  /// Completes a sample with the gauges' readings and books it.
  Sample record(Sample sample) {
    gauges_.poll(sample.values);
    ledger_.add(sample.time_s, sample.values);
    if (telemetry_)
      unwritten_ += telemetry_row(ledger_, sample.time_s, started_unix_s_, sample.values);
    return sample;
  }

  void record_first() {
    if (first_) record(std::move(*first_));
    first_.reset();
  }

  /// After a failure the file ends at a whole row, and gets no more.
  void write_rows() {
    if (telemetry_ && !append_whole(telemetry_.get(), unwritten_)) {
      write_error_ = errno;
      telemetry_.reset();
    }
    unwritten_.clear();
  }

  void sample_until_stopped() {
    const Clock::duration interval = to_duration(interval_s_);
    Clock::time_point flushed = started_;
    std::unique_lock turn(turn_mutex_);
    record_first();
    while (true) {
      turn.unlock();
      const Clock::time_point next =
          started_ + ((Clock::now() - started_) / interval + 1) * interval;
      std::unique_lock lock(stop_mutex_);
      if (wake_.wait_until(lock, next, [this] { return stopping_; })) return;
      // The counters are read before stop() can read them, so that samples stay in order.
      turn.lock();
      Sample sample = read_counters();
      lock.unlock();
      record(std::move(sample));
      if (next - flushed >= std::chrono::seconds(1)) {
        write_rows();
        flushed = next;
      }
    }
  }

  [[nodiscard]] Cost cost(const Sample& last) const {
    Ledger ledger = ledger_;
    ledger.hold_to_edges(last.time_s, interval_s_);
    Cost cost = ledger.cost(last.time_s);
    cost.cpu_seconds = last.cpu_s;
    cost.telemetry = telemetry_name_;
    if (const std::uint64_t bytes = process_->peak_memory_bytes(); bytes > 0)
      cost.peak_memory_bytes = bytes;
    cost.started_unix_s = started_unix_s_;
    const auto started = static_cast<std::time_t>(started_unix_s_);
    if (std::tm local{}; localtime_r(&started, &local) != nullptr)
      cost.utc_offset_s = static_cast<int>(local.tm_gmtoff);

    if (total_.scope.empty()) {
      cost.notes.emplace_back(problems_.empty() ? "no power sensor was found; see `poise info`"
                                                : problems_[0]);
    } else if (!cost.sound && last.time_s < kSoundPeriods * cost.period_s.value_or(0)) {
      cost.notes.emplace_back("--repeat runs the work again until the figure is sound");
    }
    if (write_error_ != 0)
      cost.notes.push_back(
          fmt::format("the telemetry is incomplete: {}", std::strerror(write_error_)));
    return cost;
  }

  double interval_s_;
  std::shared_ptr<Process> process_;
  std::vector<std::string> problems_;
  std::vector<Channel> channels_;
  Total total_;
  Clock::time_point started_;
  double started_unix_s_ = 0;
  double cpu_before_s_ = 0;

  // Locked in this order.
  std::mutex stop_mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;

  std::mutex turn_mutex_;
  Poller gauges_{0.025};
  Ledger ledger_{{}, {}};
  std::optional<Sample> first_;
  File telemetry_;
  std::string unwritten_;
  std::string telemetry_name_;
  int write_error_ = 0;

  std::mutex counter_mutex_;
  Poller counters_{0.1};

  std::thread sampler_;
};

Meter::Meter(const MeterOptions& options)
    : Meter(options, find_sensors(system_root(), wants_gpus(options)),
            std::make_shared<ThisProcess>()) {}

Meter::Meter(const MeterOptions& options, const Machine& machine, std::shared_ptr<Process> process)
    : options_(checked(options)),
      session_(std::make_unique<Session>(options, machine, std::move(process))) {}

Meter::~Meter() = default;

void Meter::measure_idle(const std::atomic<bool>& stop) {
  const double least_s = std::exchange(options_.idle_s, 0);
  if (least_s == 0 || options_.idle_power_w) return;
  session_->start({});
  const Clock::time_point began = Clock::now();
  const std::optional<double> period_s = session_->read().period_s;
  while (period_s && !stop && seconds_since(began) < std::max(least_s, kSoundPeriods * *period_s)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  options_.idle_power_w = session_->stop().mean_power_w;
}

void Meter::start(const std::filesystem::path& telemetry) {
  measure_idle();
  telemetry_ = telemetry;
  session_->start(telemetry);
}

Cost Meter::read() {
  Cost cost = session_->read();
  cost.idle_power_w = options_.idle_power_w;
  return cost;
}

Cost Meter::stop() {
  Cost cost = session_->stop();
  cost.idle_power_w = options_.idle_power_w;
  return cost;
}

}  // namespace poise::measure
