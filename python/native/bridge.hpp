#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <functional>
#include <optional>
#include <span>

#include "support/json.hpp"
#include "train/supplied.hpp"

/// What the parts of the extension module share. python/poise/_core.pyi lists what they bind.
namespace poise::python {

namespace nb = nanobind;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Assignments, kept from being converted to a list.
struct Settings {
  Assignments assignments;
};

Json json_of(nb::handle value);
nb::object object_of(const Json& json);

/// Whether playing it calls into Python.
bool needs_python(const std::optional<Supplied>& env);

/// Calls work(stop), where Ctrl-C sets `stop` and is raised once the work has wound up. The GIL is
/// released, unless `env` is a Python object: taking it back at each step would wait for any busy
/// thread, and the interpreter lets other threads run during those steps anyway.
void run_interruptibly(const std::optional<Supplied>& env,
                       const std::function<void(std::atomic<bool>&)>& work);

void bind_environments(nb::module_& module);
void bind_learning(nb::module_& module);
void bind_policies(nb::module_& module);
void bind_power(nb::module_& module);

}  // namespace poise::python
