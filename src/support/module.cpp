#include "support/module.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

namespace poise {
namespace {

std::filesystem::path module_path(std::string_view file) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return std::filesystem::exists(folder / file) ? folder / file
                                                : folder / POISE_MODULE_FOLDER / file;
}

}  // namespace

bool has_module(std::string_view file) {
  return POISE_MODULES && std::filesystem::exists(module_path(file));
}

void* module_symbol(std::string_view file, const char* symbol) {
  if constexpr (POISE_MODULES) {
    void* const module = dlopen(module_path(file).c_str(), RTLD_NOW);
    if (void* const found = module != nullptr ? dlsym(module, symbol) : nullptr) return found;
  }
  throw std::runtime_error(
      fmt::format("cannot load {}: {}", file, POISE_MODULES ? dlerror() : "the program is static"));
}

}  // namespace poise
