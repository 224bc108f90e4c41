// Acting with a policy, scoring it, exporting it, and making one from another library's weights.
#include <mutex>

#include "bridge.hpp"
#include "deploy/export.hpp"
#include "support/error.hpp"
#include "support/names.hpp"
#include "train/evaluate.hpp"
#include "train/external_episode.hpp"
#include "train/resolve.hpp"

namespace poise::python {
namespace {

using Floats = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

class LoadedPolicy {
 public:
  LoadedPolicy(const nb::bytes& bytes, const std::string& origin)
      : file_(std::string(bytes.c_str(), bytes.size()), origin),
        config_(resolve(file_.settings())),
        task_(described_task(config_)),
        policy_(config_, file_),
        row_(task_.observations + config_.episode.past_actions) {}

  [[nodiscard]] const PolicyFile& file() const { return file_; }

  /// For a policy that sees no past actions.
  int act(const Floats& observation) {
    expect(observation.size() == reported());
    const std::lock_guard lock(mutex_);
    encode_observation(task_, observation.data(), row_.data());
    int action = 0;
    policy_.act(row_.data(), 1, &action);
    return task_.first_action + action;
  }

  /// Also moves each row of `history` on by its action.
  void act_in_rows(const Floats& observations, const nb::ndarray<float, nb::c_contig>& history,
                   const nb::ndarray<std::int64_t, nb::c_contig>& actions) {
    const std::size_t count = actions.size();
    const int past = config_.episode.past_actions;
    expect(observations.size() == count * reported() && history.size() == count * past);
    std::optional<nb::gil_scoped_release> release;
    if (count > Policy::kBatch) release.emplace();
    const std::lock_guard lock(mutex_);
    std::vector<float> inputs(std::min<std::size_t>(count, Policy::kBatch) * row_.size());
    std::array<int, Policy::kBatch> chosen{};
    for (std::size_t first = 0; first < count; first += Policy::kBatch) {
      const std::size_t rows = std::min<std::size_t>(count - first, Policy::kBatch);
      for (std::size_t i = 0; i < rows; ++i) {
        float* row = &inputs[i * row_.size()];
        encode_observation(task_, observations.data() + (first + i) * reported(), row);
        std::copy_n(history.data() + (first + i) * past, past, row + task_.observations);
      }
      policy_.act(inputs.data(), static_cast<int>(rows), chosen.data());
      for (std::size_t i = 0; i < rows; ++i) {
        float* remembered = history.data() + (first + i) * past;
        remember_action(chosen[i], task_.actions, remembered, remembered, past);
        actions.data()[first + i] = task_.first_action + chosen[i];
      }
    }
  }

  nb::object score(const std::optional<Supplied>& env, const Settings& changes,
                   std::int64_t episodes, int threads) const {
    Config config = evaluation_config(file_, changes.assignments);
    if (env) env->attach_to(config);
    Score total;
    run_interruptibly(
        env, [&](auto& stop) { total = evaluate(config, file_, episodes, threads, stop); });
    return object_of(total.json(config.counts_successes()));
  }

 private:
  [[nodiscard]] std::size_t reported() const { return task_.states > 0 ? 1 : task_.observations; }

  static void expect(bool right_sizes) {
    if (!right_sizes) throw InputError("the observation or the state has the wrong size");
  }

  PolicyFile file_;
  Config config_;
  ExternalSettings task_;
  Policy policy_;
  std::vector<float> row_;
  std::mutex mutex_;
};

/// The layers are for unscaled inputs, so the first one takes the inverse of Poise's scaling.
nb::bytes policy_of_layers(const Settings& settings, const std::vector<Vector<float>>& weights,
                           const std::vector<Vector<float>>& biases) {
  const Config config = resolve(settings.assignments);
  deploy::FloatPolicy policy(config);
  for (std::size_t i = 0; i < policy.layers.size(); ++i) {
    deploy::FloatLayer& layer = policy.layers[i];
    layer.weights.assign(weights.at(i).data(), weights[i].data() + weights[i].size());
    layer.bias.assign(biases.at(i).data(), biases[i].data() + biases[i].size());
    if (std::ssize(layer.bias) != layer.outputs ||
        std::ssize(layer.weights) != std::int64_t{layer.outputs} * layer.inputs) {
      throw InputError("the network does not suit {}, which needs {} inputs and {} outputs",
                       config.env_name(), policy.inputs, policy.actions);
    }
  }
  deploy::FloatLayer& first = policy.layers.front();
  for (int out = 0; out < first.outputs; ++out) {
    double bias = first.bias[out];
    for (int in = 0; in < first.inputs; ++in) {
      float& weight = first.weights[out * first.inputs + in];
      bias += double{weight} * policy.origin[in];
      weight /= policy.scale[in];
    }
    first.bias[out] = static_cast<float>(bias);
  }
  const std::string bytes =
      policy_file_bytes(config, std::bind_front(&deploy::FloatPolicy::visit_state, &policy));
  return nb::bytes(bytes.data(), bytes.size());
}

void bind_export(nb::module_& module) {
  using deploy::ExportRequest;
  nb::class_<ExportRequest>(module, "Export")
      .def(
          "__init__",
          [](ExportRequest* self, const std::filesystem::path& policy,
             const std::filesystem::path& out, std::string_view format,
             const std::optional<std::string>& precision, double prune,
             const std::optional<std::vector<int>>& distil, bool fine_tune) {
            ExportRequest request{.policy = policy, .out = out};
            request.format =
                static_cast<deploy::Format>(find_name("format", format, deploy::kFormatNames));
            if (precision) {
              request.precision =
                  static_cast<Precision>(find_name("precision", *precision, kPrecisionNames));
            }
            request.recipe = {.prune = prune, .distil = distil, .fine_tune = fine_tune};
            new (self) ExportRequest(std::move(request));
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg())
      .def_rw("name", &ExportRequest::name)
      .def_rw("flash_bytes", &ExportRequest::flash_bytes, nb::for_setter(nb::arg().none()))
      .def_rw("fallback", &ExportRequest::fallback, nb::for_setter(nb::arg().none()))
      .def_rw("force", &ExportRequest::force)
      .def_rw("episodes", &ExportRequest::episodes)
      .def_rw("threads", &ExportRequest::threads)
      .def(
          "run",
          [](ExportRequest request, const std::optional<Supplied>& env, const Settings& world) {
            request.supplied = env;
            request.world = world.assignments;
            Json report;
            run_interruptibly(env, [&](auto& stop) {
              request.progress = [&](double, const Config&) {
                if (stop) throw Stopped();
              };
              report = deploy::export_policy(request);
            });
            return object_of(report);
          },
          nb::arg().none(), nb::arg());
}

}  // namespace

void bind_policies(nb::module_& module) {
  bind_export(module);
  module.def("policy_of_layers", policy_of_layers);
  nb::class_<LoadedPolicy>(module, "Policy")
      .def(nb::init<const nb::bytes&, const std::string&>())
      .def("settings", [](const LoadedPolicy& self) { return Settings{self.file().settings()}; })
      .def("act", &LoadedPolicy::act)
      .def("act_in_rows", &LoadedPolicy::act_in_rows, nb::arg(), nb::arg().noconvert(),
           nb::arg().noconvert())
      .def("evaluate", &LoadedPolicy::score, nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
}

}  // namespace poise::python
