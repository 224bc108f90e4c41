// The sleep simulator and the energy meter.
#include <cmath>

#include "bridge.hpp"
#include "kernels/team.hpp"
#include "measure/meter.hpp"
#include "measure/summary.hpp"
#include "power/simulate.hpp"
#include "power/summary.hpp"
#include "power/traces/period_builder.hpp"
#include "support/error.hpp"

namespace poise::python {
namespace {

using power::Nanos;
using power::SimulationSettings;
using power::TraceSource;

/// Names a fault's place in an array, as a file's reader names its line.
struct RequestIndex {
  std::size_t index;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError("request {}: {}", index, fmt::format(format, std::forward<Args>(args)...));
  }
};

TraceSource trace_of_arrays(const Vector<double>& times_s, const Vector<double>& durations_s) {
  if (times_s.size() != durations_s.size() || times_s.size() == 0) {
    throw InputError("a trace needs at least one time, and a duration for each");
  }
  return {"array", [=](const power::PeriodSink& sink) {
            const auto nanos = [](double seconds) {
              return (seconds < 0 ? -1 : 1) * power::to_nanos(std::abs(seconds));
            };
            power::PeriodBuilder builder(sink);
            for (std::size_t i = 0; i < times_s.size(); ++i) {
              const RequestIndex place{i};
              if (!std::isfinite(times_s(i) + durations_s(i))) place.fail("it is not finite");
              builder.add(nanos(times_s(i) - times_s(0)), nanos(durations_s(i)), place);
            }
            builder.finish();
          }};
}

std::string simulation_json(const TraceSource& trace, const std::string& device,
                            const SimulationSettings& settings) {
  const std::array devices = {power::load_device(device)};
  std::string json;
  run_interruptibly({}, [&](auto& stop) {
    const auto read = [&](const power::PeriodSink& sink) {
      trace.read([&](std::span<const power::BusyPeriod> periods) {
        if (stop) throw Stopped();
        sink(periods);
      });
    };
    json = power::summary_json(
        power::simulate({trace.name, read, trace.repeatable}, devices, settings), settings);
  });
  return json;
}

/// A device on a trace, whose timeouts are chosen anew for each idle period.
class Sleeper {
 public:
  Sleeper(const std::string& device, const SimulationSettings& settings)
      : device_(power::load_device(device)),
        ladder_(power::make_ladder(device_.states, settings.limits_for(device_))) {
    if (ladder_.count == 0)
      throw InputError("{} has no sleep state within the limits", device_.name);
  }

  [[nodiscard]] double break_even_s() const {
    return power::to_seconds(ladder_.steps[0].break_even);
  }

  /// Returns how many idle periods it has.
  std::size_t load(const TraceSource& trace) {
    runner_.reset();
    periods_.clear();
    trace.read([&](auto more) { periods_.insert(periods_.end(), more.begin(), more.end()); });
    return periods_.size() - 1;
  }

  /// Serves busy period `first`, awake.
  void start(std::size_t first) {
    runner_ = power::make_steered_runner(device_, ladder_, plan_);
    origin_ = periods_.at(first).start;
    next_ = first;
    serve_next();
  }

  /// Waits for the next busy period with each timeout at `break_evens`, and serves it. Returns the
  /// seconds idle and busy, then the energy, the seconds of stalling and the wake-ups so far.
  nb::tuple step(double break_evens) {
    if (!runner_ || next_ == periods_.size()) throw InputError("the episode is over; call reset()");
    for (int i = 0; i < ladder_.count; ++i) {
      plan_[i] = power::to_nanos(break_evens * power::to_seconds(ladder_.steps[i].break_even));
    }
    const Nanos idle_since = periods_[next_ - 1].end;
    const power::BusyPeriod busy = periods_[next_];
    serve_next();
    const power::Outcome outcome = runner_->outcome();
    return nb::make_tuple(power::to_seconds(busy.start - idle_since),
                          power::to_seconds(busy.end - busy.start), outcome.energy_j,
                          outcome.stalled_s, outcome.wakeups);
  }

  [[nodiscard]] double energy_j() const { return runner_->outcome().energy_j; }

 private:
  void serve_next() {
    power::BusyPeriod period = periods_[next_++];
    period.start -= origin_;
    period.end -= origin_;
    runner_->feed({&period, 1});
  }

  power::Device device_;
  power::Ladder ladder_;
  power::Plan plan_{};
  std::vector<power::BusyPeriod> periods_;
  std::unique_ptr<power::Runner> runner_;
  Nanos origin_ = 0;
  std::size_t next_ = 0;
};

void bind_meter(nb::module_& module) {
  using measure::Meter;
  const auto described = [](const measure::Cost& cost) {
    const Json json = measure::cost_json(cost);
    return nb::make_tuple(object_of(json), measure::cost_text(json));
  };
  nb::class_<Meter>(module, "Meter")
      .def("__init__",
           [](Meter* self, double interval_s, const std::vector<std::string>& rails, bool gpus,
              double idle_s) {
             new (self) Meter({interval_s, rails, gpus, idle_s});
           })
      .def("start",
           [](Meter& self, const std::filesystem::path& telemetry) {
             run_interruptibly({}, [&](auto& stop) { self.measure_idle(stop); });
             self.start(telemetry);
           })
      .def("read", [=](Meter& self) { return described(self.read()); })
      .def("stop", [=](Meter& self) { return described(self.stop()); });
}

}  // namespace

void bind_power(nb::module_& module) {
  bind_meter(module);
  nb::class_<TraceSource>(module, "Trace")
      .def_static("of_arrays", trace_of_arrays)
      .def_static("of_file", [](const std::filesystem::path& path, const std::string& time_unit) {
        return power::trace_file(path, {.time_unit = time_unit});
      });
  nb::class_<SimulationSettings>(module, "Simulation")
      .def("__init__",
           [](SimulationSettings* self, const std::vector<std::string>& policies) {
             SimulationSettings settings{.threads = available_cores()};
             for (const std::string& name : policies)
               settings.policies.push_back(power::find_policy(name));
             new (self) SimulationSettings(std::move(settings));
           })
      .def_rw("timeout_s", &SimulationSettings::timeout_s, nb::for_setter(nb::arg().none()))
      .def_rw("cycles_per_day", &SimulationSettings::cycles_per_day,
              nb::for_setter(nb::arg().none()))
      .def_rw("max_latency_s", &SimulationSettings::max_latency_s, nb::for_setter(nb::arg().none()))
      .def_rw("delay_price_w", &SimulationSettings::delay_price_w);
  module.attr("SLEEP_POLICIES") =
      nb::tuple(object_of(std::span(power::kPolicyNames).first(power::kUsualPolicies)));
  module.def("simulate", simulation_json);
  nb::class_<Sleeper>(module, "Sleeper")
      .def(nb::init<const std::string&, const SimulationSettings&>())
      .def("break_even_s", &Sleeper::break_even_s)
      .def("load", &Sleeper::load)
      .def("start", &Sleeper::start)
      .def("step", &Sleeper::step)
      .def("energy_j", &Sleeper::energy_j);
}

}  // namespace poise::python
