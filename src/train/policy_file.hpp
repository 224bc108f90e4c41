#pragma once

#include <filesystem>
#include <string>

#include "train/assignments.hpp"
#include "train/config.hpp"
#include "train/precision.hpp"
#include "train/safetensors.hpp"

namespace poise {

inline constexpr const char* kPolicyFileName = "policy.safetensors";

/// A policy file's bytes: the tensors of a QNetwork, QTable or IntegerPolicy, and all that gives
/// them meaning.
std::string policy_file_bytes(const Config& config, const StateLister& policy,
                              Precision precision = Precision::kF32);

class PolicyFile {
 public:
  /// `path` is a policy file or a run folder.
  explicit PolicyFile(const std::filesystem::path& path);
  PolicyFile(std::string bytes, std::string origin);

  /// The settings that it was trained with.
  [[nodiscard]] Assignments settings() const;
  [[nodiscard]] Precision precision() const;
  [[nodiscard]] const std::string& origin() const { return file_.origin(); }

  /// Throws InputError unless the file has exactly these tensors.
  void check(const StateLister& policy, Precision expected = Precision::kF32) const;
  /// Checks, and fills them. Throws InputError if a value is not finite.
  void load(const StateLister& policy, Precision expected = Precision::kF32) const;

 private:
  SafetensorsFile file_;
};

}  // namespace poise
