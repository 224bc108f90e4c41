#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "deploy/c/source.hpp"
#include "deploy/compress.hpp"
#include "support/json.hpp"
#include "train/supplied.hpp"

namespace poise::deploy {

enum class Format { kC, kOnnx };
inline constexpr std::array<std::string_view, 2> kFormatNames = {"c", "onnx"};

struct ExportRequest {
  std::filesystem::path policy;
  /// Changes to the world in which policies are taught and scored.
  Assignments world;
  /// Without it, a policy for an external environment is only compared with its original.
  std::optional<Supplied> supplied;
  std::filesystem::path out;
  Format format = Format::kC;
  std::string name = "policy";
  /// By default the policy's own, or whichever suits the budget.
  std::optional<Precision> precision;
  /// Its precision is ignored.
  Recipe recipe;
  std::optional<std::int64_t> flash_bytes;
  /// A shell command that compiles C for the target, to measure the flash with.
  std::string compiler;
  std::optional<int> fallback;
  bool force = false;
  std::int64_t episodes = 300;
  int threads = 1;
  Progress progress = [](double, const Config&) {};
};

/// Compresses the policy as asked, scores it against its original and writes it. Returns the
/// report. One that has lost its skill is an InputError, with nothing written, unless forced.
Json export_policy(const ExportRequest& request);

}  // namespace poise::deploy
