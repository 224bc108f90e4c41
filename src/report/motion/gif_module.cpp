#include <cairo.h>
#include <cgif.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <unordered_map>
#include <vector>

#include "report/motion/gif.hpp"

namespace poise::report {
namespace {

constexpr double kHeaderHeight = 26;
constexpr double kGifHeight = kHeaderHeight + kSceneHeight + 48;
constexpr double kMargin = 16;
constexpr int kEndingDelayCs = 120;

constexpr int channel(std::uint32_t colour, int index) {
  return static_cast<int>(colour >> (16 - 8 * index) & 0xff);
}

/// The inks and even steps between each two, which is what smooth edges are made of. So nothing
/// needs dithering, and a pixel that stands still keeps its index.
class Palette {
 public:
  Palette() {
    constexpr int kSteps = 12;
    for (std::size_t first = 0; first < kInkColours.size(); ++first) {
      add(kInkColours[first], kInkColours[first], 0);
      for (std::size_t second = 0; second < first; ++second) {
        for (int step = 1; step < kSteps; ++step) {
          add(kInkColours[first], kInkColours[second], static_cast<double>(step) / kSteps);
        }
      }
    }
  }

  std::uint8_t index_of(std::uint32_t colour) {
    const auto [known, fresh] = nearest_.try_emplace(colour);
    int least = std::numeric_limits<int>::max();
    for (std::size_t at = 0; fresh && at < bytes.size(); at += 3) {
      int distance = 0;
      for (int i = 0; i < 3; ++i) {
        const int difference = bytes[at + i] - channel(colour, i);
        distance += difference * difference;
      }
      if (distance < least) known->second = static_cast<std::uint8_t>(at / 3);
      least = std::min(least, distance);
    }
    return known->second;
  }

  std::vector<std::uint8_t> bytes;

 private:
  void add(std::uint32_t from, std::uint32_t to, double share) {
    for (int i = 0; i < 3; ++i) {
      bytes.push_back(static_cast<std::uint8_t>(
          std::lround(std::lerp(channel(from, i), channel(to, i), share))));
    }
  }

  std::unordered_map<std::uint32_t, std::uint8_t> nearest_;
};

class Painter {
 public:
  Painter(int width, int height)
      : surface_(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height),
                 cairo_surface_destroy),
        owner_(cairo_create(surface_.get()), cairo_destroy),
        pen_(owner_.get()) {
    cairo_scale(pen_, width / kSceneWidth, width / kSceneWidth);
    cairo_set_line_cap(pen_, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(pen_, CAIRO_LINE_JOIN_ROUND);
    cairo_font_options_t* const options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(pen_, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(pen_, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  }

  /// The pixels, row after row; null on failure. Readings come from `read`, which may be earlier.
  const std::uint32_t* paint(const Scene& scene, const Frame& frame, const Frame& read,
                             const std::string& ending) {
    use(Ink::kPaper);
    cairo_paint(pen_);
    for (std::size_t i = 0; i < scene.parts.size(); ++i) draw(scene.parts[i], frame.poses[i]);
    write(scene.title, {kMargin, 24}, 15, Ink::kText, 0);
    write(ending, {kSceneWidth / 2, 24}, 15, Ink::kPole, 0.5);
    write(fmt::format("{:.1f} s", read.time_s), {kSceneWidth - kMargin, 24}, 15, Ink::kText, 1);
    const double pitch = (kSceneWidth - 2 * kMargin) / static_cast<double>(scene.gauges.size());
    for (std::size_t i = 0; i < scene.gauges.size(); ++i) {
      const Gauge& gauge = scene.gauges[i];
      const double x = kMargin + pitch * (static_cast<double>(i) + 0.5);
      write(gauge.name, {x, kGifHeight - 32}, 13, Ink::kFrame, 0.5);
      write(fmt::format("{:+.{}f}", read.readings[i], gauge.decimals), {x + 12, kGifHeight - 12},
            15, Ink::kText, 1);
      write(gauge.unit, {x + 15, kGifHeight - 12}, 15, Ink::kText, 0);
    }
    cairo_surface_flush(surface_.get());
    if (cairo_status(pen_) != CAIRO_STATUS_SUCCESS) return nullptr;
    return reinterpret_cast<const std::uint32_t*>(cairo_image_surface_get_data(surface_.get()));
  }

 private:
  void use(Ink ink) {
    const std::uint32_t colour = kInkColours[static_cast<int>(ink)];
    cairo_set_source_rgb(pen_, channel(colour, 0) / 255.0, channel(colour, 1) / 255.0,
                         channel(colour, 2) / 255.0);
  }

  void draw(const Part& part, const Pose& pose) {
    if (pose.scale == 0) return;
    cairo_save(pen_);
    cairo_translate(pen_, pose.at.x, pose.at.y + kHeaderHeight);
    cairo_rotate(pen_, pose.angle);
    cairo_scale(pen_, pose.scale, pose.scale);
    for (const Shape& shape : part) {
      use(shape.ink);
      cairo_move_to(pen_, shape.points[0].x, shape.points[0].y);
      for (const auto [x, y] : shape.points) cairo_line_to(pen_, x, y);
      if (shape.filled) {
        cairo_close_path(pen_);
        cairo_fill_preserve(pen_);
      }
      cairo_set_line_width(pen_, shape.width);
      cairo_stroke(pen_);
    }
    cairo_restore(pen_);
  }

  /// `anchor` is the share of the text that lies left of `at`.
  void write(const std::string& text, Point at, double size, Ink ink, double anchor) {
    use(ink);
    cairo_set_font_size(pen_, size);
    cairo_text_extents_t extents;
    cairo_text_extents(pen_, text.c_str(), &extents);
    cairo_move_to(pen_, at.x - anchor * extents.x_advance, at.y);
    cairo_show_text(pen_, text.c_str());
    cairo_new_path(pen_);
  }

  std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> owner_;
  cairo_t* pen_;
};

}  // namespace

bool poise_encode_gif(const Film& film, const GifSettings& settings, const GifSink& sink) {
  const int width = settings.width;
  const auto height = static_cast<int>(std::lround(width * kGifHeight / kSceneWidth));
  Painter painter(width, height);
  Palette palette;
  // Marking these ourselves spares the encoder comparing every pixel's colours.
  const auto unchanged = static_cast<std::uint8_t>(palette.bytes.size() / 3);
  std::vector<std::uint32_t> last_pixels(width * height);
  std::vector<std::uint8_t> indices(last_pixels.size());

  CGIF_Config config{};
  config.pGlobalPalette = palette.bytes.data();
  config.numGlobalPaletteEntries = static_cast<std::uint16_t>(palette.bytes.size() / 3);
  config.attrFlags = CGIF_ATTR_IS_ANIMATED;
  config.width = static_cast<std::uint16_t>(width);
  config.height = static_cast<std::uint16_t>(height);
  config.pContext = const_cast<GifSink*>(&sink);
  config.pWriteFn = [](void* context, const std::uint8_t* data, std::size_t size) {
    return (*static_cast<GifSink*>(context))({reinterpret_cast<const char*>(data), size}) ? 0 : -1;
  };
  std::unique_ptr<CGIF, decltype(&cgif_close)> gif(cgif_newgif(&config), cgif_close);
  if (!gif) return false;

  // Numbers that change more than ten times a second cannot be read.
  const std::size_t frames_per_reading = std::max(1, 10 / settings.delay_cs);
  for (std::size_t i = 0; i < film.frames.size(); ++i) {
    const bool ended = i + 1 == film.frames.size() && !film.ending.empty();
    const std::uint32_t* const pixels = painter.paint(
        film.scene, film.frames[i], film.frames[ended ? i : i - i % frames_per_reading],
        ended ? film.ending : "");
    if (pixels == nullptr) return false;
    std::ranges::fill(indices, unchanged);
    for (int row = 0; row < width * height; row += width) {
      if (i > 0 && std::equal(pixels + row, pixels + row + width, &last_pixels[row])) continue;
      for (int at = row; at < row + width; ++at) {
        if (i == 0 || pixels[at] != last_pixels[at]) indices[at] = palette.index_of(pixels[at]);
        last_pixels[at] = pixels[at];
      }
    }
    CGIF_FrameConfig frame{};
    frame.pImageData = indices.data();
    frame.attrFlags = CGIF_FRAME_ATTR_HAS_SET_TRANS;
    frame.transIndex = unchanged;
    frame.genFlags = CGIF_FRAME_GEN_USE_DIFF_WINDOW;
    frame.delay = static_cast<std::uint16_t>(ended ? kEndingDelayCs : settings.delay_cs);
    if (cgif_addframe(gif.get(), &frame) != CGIF_OK) return false;
  }
  return cgif_close(gif.release()) == CGIF_OK;
}

}  // namespace poise::report
