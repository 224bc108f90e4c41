#include "train/policy_file.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/names.hpp"
#include "train/environment.hpp"
#include "train/memory.hpp"
#include "train/settings.hpp"

namespace poise {
namespace {

constexpr const char* kPolicyFormat = "poise-policy";
constexpr int kPolicyVersion = 1;

std::filesystem::path policy_path(const std::filesystem::path& path) {
  return std::filesystem::is_directory(path) ? path / kPolicyFileName : path;
}

}  // namespace

std::string policy_file_bytes(const Config& config, const StateLister& policy,
                              Precision precision) {
  const EnvironmentFacts facts = facts_of(config);
  const Metadata metadata = {
      {"format", kPolicyFormat},
      {"version", std::to_string(kPolicyVersion)},
      {"config", config_text(config, ConfigText::kPolicy)},
      {"precision", std::string(name_of(precision))},
      // These follow from the settings. They are here for other programs.
      {"env", std::string(config.env_name())},
      {"observations", Json(facts.observations).dump()},
      {"past_actions", std::to_string(config.episode.past_actions)},
      {"action", std::string(facts.action)},
      {"action_values", fmt::format("[{}]", fmt::join(facts.action_values, ","))},
      {"period_s", fmt::to_string(facts.period_s)},
  };
  std::string bytes;
  write_safetensors(tensors_of(policy), metadata, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

PolicyFile::PolicyFile(const std::filesystem::path& path)
    : PolicyFile(read_file(policy_path(path), memory_limit() / 2), policy_path(path)) {}

PolicyFile::PolicyFile(std::string bytes, std::string origin)
    : file_(std::move(bytes), std::move(origin)) {
  file_.expect_format(kPolicyFormat, kPolicyVersion);
}

Assignments PolicyFile::settings() const {
  return assignments_in_toml(file_.metadata("config"), "the settings in " + file_.origin());
}

Precision PolicyFile::precision() const {
  if (!file_.has_metadata("precision")) return Precision::kF32;
  return static_cast<Precision>(
      find_name("precision", file_.metadata("precision"), kPrecisionNames));
}

void PolicyFile::check(const StateLister& policy, Precision expected) const {
  if (precision() != expected) {
    throw InputError("{} has {} weights, and this needs {}: use the policy that it was made from",
                     origin(), name_of(precision()), name_of(expected));
  }
  const std::vector<Tensor> tensors = tensors_of(policy);
  for (const Tensor& tensor : tensors) file_.check(tensor);
  if (tensors.size() != file_.tensor_count()) {
    throw InputError("{} does not match the settings: it has {} tensors, where {} are needed",
                     file_.origin(), file_.tensor_count(), tensors.size());
  }
}

void PolicyFile::load(const StateLister& policy, Precision expected) const {
  check(policy, expected);
  for (const Tensor& tensor : tensors_of(policy)) file_.load(tensor);
  if (!all_finite(policy)) {
    throw InputError("{} is damaged: it holds values that are not finite", file_.origin());
  }
}

}  // namespace poise
