#pragma once

#include <string_view>

/// A module is a library of ours that only the commands that need it load, so that what it depends
/// on slows no other's start. It is beside the program in a build folder, and under lib/ once
/// installed. A static program has none.
namespace poise {

bool has_module(std::string_view file);

/// Loads it for good. Throws if that fails.
void* module_symbol(std::string_view file, const char* symbol);

template <class Function>
Function& module_function(std::string_view file, const char* symbol) {
  return *reinterpret_cast<Function*>(module_symbol(file, symbol));
}

}  // namespace poise
