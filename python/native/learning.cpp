// Settings, runs and sweeps.
#include "bridge.hpp"
#include "experiment/sitting.hpp"
#include "experiment/sweep.hpp"
#include "experiment/sweep_results.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "train/presets.hpp"
#include "train/resolve.hpp"
#include "train/settings.hpp"

namespace poise::python {
namespace {

using Path = std::filesystem::path;

/// An open run, which holds its folder's lock until it is closed.
class Training {
 public:
  Training(const Settings& given, const std::optional<Supplied>& env, const Path& folder,
           bool resume, const std::optional<nb::bytes>& from, int threads)
      : request_{given.assignments, env, resume ? "" : folder, resume ? folder : "", {}, threads} {
    if (from) request_.from.emplace(std::string(from->c_str(), from->size()), "the policy");
    run_ = std::make_unique<Run>(open_run(request_));
  }

  /// Calls listen(steps, episodes, validations) between slices, at most every `period_s`, and
  /// stops if it returns False or raises.
  void train(const nb::callable& listen, double period_s) {
    measure::Meter meter({});
    std::vector<EpisodeRecord> episodes;
    std::vector<Validation> validations;
    std::exception_ptr failure;
    const auto tell = [&] {
      const nb::gil_scoped_acquire gil;
      nb::list ended;
      nb::list validated;
      for (const EpisodeRecord& record : std::exchange(episodes, {})) {
        ended.append(nb::make_tuple(record.episode, record.step, record.length, record.total_reward,
                                    record.epsilon, record.loss));
      }
      for (const auto& [step, score, passed] : std::exchange(validations, {})) {
        validated.append(nb::make_tuple(step, score.episodes, score.mean_return(), passed));
      }
      try {
        return nb::cast<bool>(listen(run_->trainer().agent().steps(), ended, validated));
      } catch (const nb::python_error&) {
        failure = std::current_exception();
        return false;
      }
    };
    run_interruptibly(request_.supplied, [&](std::atomic<bool>& stop) {
      Stopwatch since_told;
      train_and_measure(request_, *run_, meter, stop, [&](const TrainingNews& news) {
        episodes.insert(episodes.end(), news.episodes.begin(), news.episodes.end());
        validations.insert(validations.end(), news.validations.begin(), news.validations.end());
        if (stop || since_told.seconds() < period_s) return;
        if (!tell()) stop = true;
        since_told = {};
      });
      if (!stop) tell();
    });
    if (failure) std::rethrow_exception(failure);
  }

  [[nodiscard]] const Run& run() const { return *run_; }
  void save() { run_->train(/*stop=*/true); }
  void close() { run_.reset(); }

 private:
  RunRequest request_;
  std::unique_ptr<Run> run_;
};

nb::bytes bytes_of(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

void bind_settings(nb::module_& module) {
  nb::class_<Settings>(module, "Settings")
      .def("__init__",
           [](Settings* self, const nb::dict& values) {
             Assignments assignments;
             for (const auto [key, value] : values) {
               assignments.push_back({lower_case(nb::str(key).c_str()), json_of(value)});
             }
             new (self) Settings{assignments};
           })
      .def_static("of_preset", [](std::string_view name) { return Settings{preset(name)}; })
      .def_static("of_file", [](const Path& path) { return Settings{assignments_in_file(path)}; })
      .def_static("names",
                  [] {
                    Config config;
                    std::vector<std::string_view> keys;
                    for (const Setting& entry : settings_of(config)) keys.push_back(entry.key);
                    return keys;
                  })
      .def("__add__",
           [](const Settings& lower, const Settings& higher) {
             return Settings{lower.assignments + higher.assignments};
           })
      .def("__contains__",
           [](const Settings& self, std::string_view key) { return sets(self.assignments, key); })
      .def("resolved",
           [](const Settings& self) {
             Json values = Json::object();
             const std::string text = config_text(resolve(self.assignments), ConfigText::kBare);
             for (const Assignment& entry : assignments_in_toml(text, ""))
               values[entry.key] = entry.value;
             return object_of(values);
           })
      .def(
          "untrained_policy",
          [](const Settings& self, const std::optional<Supplied>& env) {
            Config config = resolve(self.assignments);
            if (env) env->attach_to(config);
            return bytes_of(Trainer(config, 1).policy_bytes());
          },
          nb::arg().none());
}

void bind_sweeps(nb::module_& module) {
  module.def("plan_sweep",
             [](const Path& folder, const Settings& given, const std::vector<std::string>& axes,
                std::int64_t seeds, std::int64_t eval_episodes) {
               if (seeds < 1 || seeds > SweepPlan::kMaxMembers || eval_episodes < 0) {
                 throw InputError("seeds must be from 1 to {}, and eval_episodes at least 0",
                                  SweepPlan::kMaxMembers);
               }
               SweepPlan plan{.seeds = seeds, .eval_episodes = eval_episodes};
               plan.set_grid(given.assignments, axes);
               Path chosen = folder.empty() ? plan.make_default_folder() : folder;
               plan.settle_in(chosen);
               return chosen;
             });
  module.def("finished_members",
             [](const Path& folder) { return finished_members(folder, SweepPlan::read(folder)); });
  module.def(
      "run_sweep",
      [](const Path& folder, const std::optional<Supplied>& env, std::int64_t index,
         std::int64_t count, int threads, const nb::callable& on_run) {
        SweepPlan plan = SweepPlan::read(folder);
        plan.supply(env);
        const SweepOptions options = {
            {index, count}, threads_that_fit(plan, threads), [&](auto, auto) {
              const nb::gil_scoped_acquire gil;
              on_run();
            }};
        run_interruptibly(env, [&](auto& stop) { run_sweep(plan, folder, options, stop); });
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("summarise_sweep", [](const Path& folder) {
    return object_of(summarise_sweep(folder, SweepPlan::read(folder)));
  });
}

}  // namespace

void bind_learning(nb::module_& module) {
  bind_settings(module);
  bind_sweeps(module);
  module.def("make_numbered_folder", make_numbered_folder);
  module.def("write_file", [](const Path& path, const nb::bytes& data) {
    write_file(path, {data.c_str(), data.size()});
  });
  nb::class_<Training>(module, "Training")
      .def(nb::init<const Settings&, const std::optional<Supplied>&, const Path&, bool,
                    const std::optional<nb::bytes>&, int>(),
           nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("train", &Training::train)
      .def("save", &Training::save)
      .def("close", &Training::close)
      .def("folder", [](const Training& self) { return self.run().folder(); })
      .def("policy",
           [](const Training& self) { return bytes_of(self.run().trainer().policy_bytes()); });
}

}  // namespace poise::python
