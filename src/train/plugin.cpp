#include "train/plugin.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "poise/plugin.h"
#include "support/error.hpp"

namespace poise {
namespace {

class Plugin final : public External {
 public:
  Plugin(const poise_env& env, std::string name)
      : env_(env), name_(std::move(name)), state_(env.create != nullptr ? env.create() : nullptr) {
    if (env.create != nullptr && state_ == nullptr) check("create() gave NULL");
  }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin() override {
    if (env_.destroy != nullptr) env_.destroy(state_);
  }

  void reset(std::uint64_t seed, Stream /*purpose*/, float* observation) override {
    check(env_.reset(state_, seed, observation));
  }

  ExternalStep step(int action, float* observation) override {
    poise_outcome outcome{};
    check(env_.step(state_, action, observation, &outcome));
    return {outcome.reward, outcome.terminated != 0, outcome.truncated != 0};
  }

  [[nodiscard]] std::shared_ptr<External> another() const override {
    return env_.create != nullptr ? std::make_shared<Plugin>(env_, name_) : nullptr;
  }

 private:
  void check(const char* fault) const {
    if (fault != nullptr) throw std::runtime_error(fmt::format("{} failed: {}", name_, fault));
  }

  poise_env env_;
  std::string name_;
  void* state_;
};

/// The library stays loaded, since it may have started threads or registered handlers.
const poise_env* entry_of(const std::filesystem::path& path) {
#ifdef POISE_NO_PLUGINS
  throw InputError("a static build cannot load {}", path.string());
#else
  // A bare name would be looked for in the system's folders.
  void* const library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW);
  if (library == nullptr) throw InputError("cannot load {}", dlerror());
  void* const entry = dlsym(library, "poise_environment");
  if (entry == nullptr) {
    throw InputError("{} has no poise_environment(); see <poise/plugin.h>", path.string());
  }
  return reinterpret_cast<decltype(&poise_environment)>(entry)();
#endif
}

}  // namespace

bool names_a_plugin(std::string_view env) {
  return env.ends_with(".so") || env.find(".so.") != std::string_view::npos ||
         env.starts_with('/') || env.starts_with('.');
}

Supplied load_plugin(const std::filesystem::path& path) {
  const poise_env* const env = entry_of(path);
  if (env == nullptr || env->version != POISE_PLUGIN_VERSION) {
    throw InputError("{} must give a poise_env of version {}", path.string(), POISE_PLUGIN_VERSION);
  }
  if (env->reset == nullptr || env->step == nullptr) {
    throw InputError("{} must give both reset and step", path.string());
  }
  if (env->states != 0 && env->observations != 1) {
    throw InputError("{} has states, so it must have 1 observation", path.string());
  }
  const std::string name = env->name != nullptr ? env->name : path.stem().string();
  Assignments declared = {{"env", "external"},
                          {"external.name", name},
                          {"external.actions", env->actions},
                          {"external.period_s", env->period_s},
                          env->states != 0
                              ? Assignment{"external.states", env->states}
                              : Assignment{"external.observations", env->observations}};
  if (env->observation_names != nullptr) {
    declared.push_back({"external.observation_names", env->observation_names});
  }
  if (env->time_limit != 0) declared.push_back({"episode.time_limit", env->time_limit});
  if (env->has_target != 0) declared = declared + target_of(env->target_return);
  for (Assignment& assignment : declared) assignment.origin = path.string();
  return {std::make_shared<Plugin>(*env, name), declared};
}

}  // namespace poise
