#include <system_error>

#include "bridge.hpp"
#include "kernels/team.hpp"
#include "support/error.hpp"

NB_MODULE(_core, module) {
  using namespace poise::python;
  // An environment that refers to its own learner lives until the process ends.
  nb::set_leak_warnings(false);
  const nb::exception<poise::InputError> input_error(module, "InputError", PyExc_ValueError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
    }
  });
  module.attr("VERSION") = POISE_VERSION;
  module.def("available_cores", poise::available_cores);
  bind_learning(module);
  bind_environments(module);
  bind_policies(module);
  bind_power(module);
}
