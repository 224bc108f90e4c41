#include "report/motion/gif.hpp"

#include <dlfcn.h>

#include <exception>
#include <stdexcept>

#include "support/error.hpp"
#include "support/files.hpp"

namespace poise::report {
namespace {

decltype(&poise_encode_gif) load_gif_encoder() {
#ifdef POISE_GIF_MODULE
  // It is beside the program in a build folder, and under lib/ once installed.
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::filesystem::path path = folder / POISE_GIF_MODULE;
  if (!std::filesystem::exists(path)) path = folder / POISE_GIF_FOLDER / POISE_GIF_MODULE;
  void* const module = dlopen(path.c_str(), RTLD_NOW);
  void* const entry = module != nullptr ? dlsym(module, "poise_encode_gif") : nullptr;
  if (entry == nullptr) {
    throw std::runtime_error(fmt::format("cannot load the GIF module: {}", dlerror()));
  }
  return reinterpret_cast<decltype(&poise_encode_gif)>(entry);
#else
  throw InputError("this build cannot write GIFs; configure it with -DPOISE_GIF=ON");
#endif
}

}  // namespace

void write_gif(const std::filesystem::path& path, const Film& film, const GifSettings& settings) {
  const auto encode = load_gif_encoder();
  AtomicFile file(path);
  // The sink is called from C, through which nothing may be thrown.
  std::exception_ptr failure;
  const bool encoded = encode(film, settings, [&](std::string_view bytes) {
    try {
      file.write(bytes);
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  });
  if (failure) std::rethrow_exception(failure);
  if (!encoded) throw std::runtime_error(fmt::format("cannot encode {}", path.string()));
  file.commit();
}

}  // namespace poise::report
