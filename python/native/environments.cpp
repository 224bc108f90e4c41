// Python's environments for Poise, and Poise's rigs for Python.
#include <algorithm>
#include <array>
#include <bit>

#include "bridge.hpp"
#include "support/error.hpp"
#include "train/environment.hpp"
#include "train/plugin.hpp"
#include "train/resolve.hpp"

namespace poise::python {
namespace {

class GymnasiumEnv final : public External {
 public:
  GymnasiumEnv(nb::handle env, const ExternalSettings& task)
      : reset_(env.attr("reset")),
        step_(env.attr("step")),
        as_array_(nb::module_::import_("numpy").attr("ascontiguousarray")),
        name_(task.name),
        values_(task.states > 0 ? 1 : task.observations),
        first_action_(task.first_action) {}

  void reset(std::uint64_t seed, Stream /*purpose*/, float* observation) override {
    if (++episodes_ > 1) {
      throw InputError("{} is in the middle of an episode; use a second instance", name_);
    }
    // Many environments hand their seed to a generator that takes only 32 bits.
    const nb::object result = reset_(nb::arg("seed") = seed >> 33);
    read(item_of(result, 2, "reset() must return (observation, info)"), observation);
  }

  ExternalStep step(int action, float* observation) override {
    const nb::object result = step_(first_action_ + action);
    read(
        item_of(result, 5, "step() must return (observation, reward, terminated, truncated, info)"),
        observation);
    const auto tuple = nb::borrow<nb::tuple>(result);
    const double reward = PyFloat_AsDouble(tuple[1].ptr());
    if (reward == -1 && PyErr_Occurred() != nullptr) {
      nb::python_error cause;
      nb::raise_from(cause, PyExc_TypeError, "a reward of %s is no number", name_.c_str());
    }
    return {static_cast<float>(reward), static_cast<bool>(nb::bool_(tuple[2])),
            static_cast<bool>(nb::bool_(tuple[3]))};
  }

  void rest() noexcept override { --episodes_; }

 private:
  /// The first item of a tuple of `size`.
  nb::handle item_of(const nb::object& result, std::size_t size, const char* rule) const {
    if (!nb::isinstance<nb::tuple>(result) || nb::len(result) != size) {
      throw InputError("{} does not follow Gymnasium: {}", name_, rule);
    }
    return PyTuple_GET_ITEM(result.ptr(), 0);
  }

  void read(nb::handle value, float* observation) const {
    if (values_ == 1 && PyLong_Check(value.ptr())) {
      *observation = nb::cast<float>(value);
    } else if (!copy_floats(value, observation) &&
               !copy_floats(as_array_(value, "float32"), observation)) {
      throw InputError("an observation of {} does not have the {} values of its space", name_,
                       values_);
    }
  }

  /// False unless it is already the right number of adjacent floats.
  bool copy_floats(nb::handle value, float* observation) const {
    Py_buffer view;
    if (PyObject_GetBuffer(value.ptr(), &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
      return false;
    }
    const bool fit =
        std::string_view(view.format) == "f" && std::cmp_equal(view.len, values_ * sizeof(float));
    if (fit) std::memcpy(observation, view.buf, view.len);
    PyBuffer_Release(&view);
    return fit;
  }

  nb::object reset_;
  nb::object step_;
  nb::object as_array_;
  std::string name_;
  int values_;
  int first_action_;
  /// Those under way. A callback might start a second.
  int episodes_ = 0;
};

Supplied from_gymnasium(nb::handle env, const Settings& declared, std::optional<double> target,
                        const std::vector<float>& low, const std::vector<float>& high) {
  Supplied supplied{std::make_shared<GymnasiumEnv>(env, assigned(declared.assignments).described),
                    declared.assignments + (target ? target_of(*target) : Assignments{})};
  for (std::size_t i = 0; i < low.size(); ++i) supplied.bounds.emplace_back(low[i], high.at(i));
  return supplied;
}

/// A simulated rig, one step at a time.
class RigSimulator {
 public:
  explicit RigSimulator(const Settings& settings) : RigSimulator(resolve(settings.assignments)) {}

  void reset(std::uint64_t seed) { episode_.start(rig_, Random::from(seed)); }

  nb::tuple step(int action) {
    if (action < 0 || action >= rig_.actions()) {
      throw InputError("an action must be from 0 to {}, not {}", rig_.actions() - 1, action);
    }
    const Transition transition = episode_.step(rig_, settings_, action);
    return nb::make_tuple(transition.reward, transition.terminated, transition.truncated);
  }

  [[nodiscard]] auto observation() const {
    std::array<float, Episode<Rig>::kObserved> values{};
    std::copy_n(episode_.observation(), values.size(), values.begin());
    return nb::ndarray<nb::numpy, float>(values.data(), {values.size()}).cast(nb::rv_policy::copy);
  }

 private:
  explicit RigSimulator(const Config& config)
      : rig_(std::get<Rig>(make_environment(config))), settings_{config.episode.time_limit} {
    reset(0);
  }

  Rig rig_;
  EpisodeSettings settings_;
  Episode<Rig> episode_;
};

}  // namespace

bool needs_python(const std::optional<Supplied>& env) {
  return env && dynamic_cast<const GymnasiumEnv*>(env->instance.get()) != nullptr;
}

void bind_environments(nb::module_& module) {
  module.attr("BUILT_IN") = nb::tuple(object_of(kEnvNames));
  module.def("names_a_plugin", names_a_plugin);
  nb::class_<Supplied>(module, "Supplied")
      .def_static("from_plugin", load_plugin)
      .def_static("from_gymnasium", from_gymnasium, nb::arg(), nb::arg(), nb::arg().none(),
                  nb::arg(), nb::arg())
      .def("settings_with",
           [](const Supplied& env, const Settings& given) {
             Settings all;
             run_interruptibly(env, [&](auto&) { all = {env.settings_with(given.assignments)}; });
             return all;
           })
      .def("check", [](const Supplied& env, const Settings& settings) {
        Config config = resolve(settings.assignments);
        env.attach_to(config);
      });
  nb::class_<RigSimulator>(module, "RigSimulator")
      .def(nb::init<const Settings&>())
      .def("reset", &RigSimulator::reset)
      .def("step", &RigSimulator::step)
      .def("observation", &RigSimulator::observation);
}

}  // namespace poise::python
