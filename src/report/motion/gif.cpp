#include "report/motion/gif.hpp"

#include <exception>
#include <stdexcept>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/module.hpp"

namespace poise::report {
namespace {

decltype(&poise_encode_gif) load_gif_encoder() {
#ifdef POISE_GIF_MODULE
  return module_function<decltype(poise_encode_gif)>(POISE_GIF_MODULE, "poise_encode_gif");
#else
  throw InputError(
      "this build has POISE_GIF off, as every static one must; for GIFs, use the program that a "
      "plain `make` builds");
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
