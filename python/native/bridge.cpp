#include "bridge.hpp"

#include <csignal>

#include "support/error.hpp"

namespace poise::python {
namespace {

/// While it lives, SIGINT sets a flag before it goes on to Python's own handler.
class InterruptWatch {
 public:
  explicit InterruptWatch(std::atomic<bool>& stop) {
    const nb::module_ threading = nb::module_::import_("threading");
    if (!threading.attr("current_thread")().is(threading.attr("main_thread")())) return;
    const auto handler = PyOS_getsig(SIGINT);
    // Under a callback, the outer work is watched already.
    if (handler == SIG_IGN || handler == SIG_DFL || handler == note) return;
    flag = &stop;
    next = handler;
    watching_ = true;
    PyOS_setsig(SIGINT, note);
  }
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch() {
    if (watching_ && PyOS_getsig(SIGINT) == note) PyOS_setsig(SIGINT, next);
  }

 private:
  static void note(int signal) {
    *flag = true;
    next(signal);
  }

  static inline std::atomic<bool>* flag = nullptr;
  static inline PyOS_sighandler_t next = nullptr;
  bool watching_ = false;
};

}  // namespace

Json json_of(nb::handle value) {
  if (nb::hasattr(value, "tolist")) return json_of(value.attr("tolist")());
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  if (std::int64_t whole = 0; nb::try_cast(value, whole, false)) return whole;
  if (double real = 0; nb::try_cast(value, real)) return real;
  if (!nb::isinstance<nb::list>(value) && !nb::isinstance<nb::tuple>(value)) {
    return nb::repr(value).c_str();
  }
  Json list = Json::array();
  for (const nb::handle item : value) list.push_back(json_of(item));
  return list;
}

nb::object object_of(const Json& json) {
  if (json.is_boolean()) return nb::bool_(json.get<bool>());
  if (json.is_number_integer()) return nb::int_(json.get<std::int64_t>());
  if (json.is_number()) return nb::float_(json.get<double>());
  if (json.is_string()) {
    const auto& text = json.get_ref<const std::string&>();
    return nb::steal(PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text)));
  }
  if (json.is_array()) {
    nb::list list;
    for (const Json& item : json) list.append(object_of(item));
    return list;
  }
  if (!json.is_object()) return nb::none();
  nb::dict dict;
  for (const auto& [key, item] : json.items()) dict[key.c_str()] = object_of(item);
  return dict;
}

void run_interruptibly(const std::optional<Supplied>& env,
                       const std::function<void(std::atomic<bool>&)>& work) {
  std::atomic<bool> stop = false;
  const auto raise_signals = [] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  try {
    const InterruptWatch watch(stop);
    raise_signals();
    std::optional<nb::gil_scoped_release> release;
    if (!needs_python(env)) release.emplace();
    work(stop);
  } catch (const Stopped&) {
    raise_signals();
    throw;
  }
  raise_signals();
}

}  // namespace poise::python
