#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "report/motion/scene.hpp"

namespace poise::report {

struct GifSettings {
  int width = 600;
  /// Each frame is shown for this many hundredths of a second.
  int delay_cs = 2;
};

/// Loads the module that draws and encodes, whose many libraries would slow every command's start.
/// Throws InputError if this build has none.
void write_gif(const std::filesystem::path& path, const Film& film, const GifSettings& settings);

/// The module's entry point. The sink returns false on failure, and so then does this.
using GifSink = std::function<bool(std::string_view bytes)>;
extern "C" [[gnu::visibility("default")]] bool poise_encode_gif(const Film& film,
                                                                const GifSettings& settings,
                                                                const GifSink& sink);

}  // namespace poise::report
