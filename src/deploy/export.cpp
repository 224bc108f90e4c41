#include "deploy/export.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <functional>

#include "deploy/budget.hpp"
#include "deploy/onnx/model.hpp"
#include "deploy/skill.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"

namespace poise::deploy {
namespace {

struct Output {
  std::filesystem::path path;
  std::string bytes;
  /// A file that is there already is replaced only if it starts with this.
  std::string_view signature;
};

void check_replaceable(const Output& output) {
  if (!std::filesystem::exists(output.path)) return;
  std::string start(output.signature.size(), '\0');
  start.resize(std::fread(start.data(), 1, start.size(), open_input(output.path).get()));
  if (!start.empty() && start != output.signature) {
    throw InputError("{} is not from an export, so it stays; choose another --name or --out",
                     output.path.string());
  }
}

std::string score_text(const Score& score) {
  return fmt::format("{} of {} episodes with a mean return of {:.1f}", score.successes,
                     score.episodes, score.mean_return());
}

Json candidate_json(const Candidate& candidate, const Score& score) {
  return {{"shape", shape_text(candidate.config)},
          {"precision", name_of(candidate.recipe.precision)},
          {"courses", candidate.courses},
          {"episodes", score.episodes},
          {"successes", score.successes},
          {"mean_return", score.mean_return()},
          {"weight_bytes", weight_bytes(candidate.config, candidate.recipe.precision)}};
}

class Exporter {
 public:
  explicit Exporter(const ExportRequest& request)
      : request_(request),
        name_(identifier_for(request.name)),
        original_(request.policy),
        config_(evaluation_config(original_, request.world)),
        fallback_(request.fallback.value_or(gentlest_action(facts_of(config_)))),
        compressor_(config_, original_, request.episodes, request.threads, request.progress) {
    const int actions = (*OwnedTask(config_)).actions;
    if (fallback_ < 0 || fallback_ >= actions) {
      throw InputError("--fallback must be an action, from 0 to {}", actions - 1);
    }
  }

  Json run() {
    const std::vector<Candidate> tried = candidates();
    const Candidate& chosen = tried.back();
    const PolicyFile file = chosen.file();
    const Subject subject(name_, chosen.config, file, fallback_);
    const bool plain = compressor_.is_plain(chosen.recipe);
    const Score before = evaluate(config_, original_, request_.episodes, request_.threads);
    const Score after =
        plain ? before : evaluate(chosen.config, file, request_.episodes, request_.threads);
    const bool skilled = kKeepsSkill.allows(before, after);
    if (!skilled && !request_.force) {
      throw InputError(
          "the {} {} has lost its skill: it succeeds in {}, and its original in {}; compress it "
          "less, or use --force",
          name_of(subject.precision), shape_text(subject.config), score_text(after),
          score_text(before));
    }

    Json report = {{"name", name_},
                   {"format", kFormatNames[static_cast<int>(request_.format)]},
                   {"env", config_.env_name()},
                   {"keeps_skill", skilled},
                   {"fallback_action", fallback_}};
    report.update(candidate_json(chosen, after));
    report["original"] = candidate_json({{original_.precision()}, config_}, before);

    std::vector<Output> outputs =
        request_.format == Format::kC
            ? c_files(subject, file, "In simulation it succeeds in " + score_text(after) + '.',
                      report)
            : std::vector{Output{path(".onnx"), onnx::model(subject), onnx::kSignature}};
    if (!plain) outputs.push_back(policy_output(chosen));
    write(outputs, report);
    if (request_.flash_bytes) {
      for (const Candidate& candidate : tried) {
        if (candidate.trial.episodes > 0)
          report["tried"].push_back(candidate_json(candidate, candidate.trial));
      }
    }
    return report;
  }

 private:
  [[nodiscard]] std::filesystem::path path(const std::string& ending) const {
    return request_.out / (name_ + ending);
  }

  [[nodiscard]] c::Source source_of(const Subject& subject) const {
    c::Source source(subject);
    if (!request_.compiler.empty()) source.measure(request_.compiler);
    return source;
  }

  std::vector<Candidate> candidates() {
    Recipe recipe = request_.recipe;
    recipe.precision = request_.precision.value_or(original_.precision());
    if (!request_.flash_bytes) return {compressor_.make(recipe)};
    const auto bound = [&](const Config& config, Precision precision) {
      // Writing out what cannot fit would take long.
      const std::int64_t weights = weight_bytes(config, precision);
      if (weights > 2 * *request_.flash_bytes + 4096) return weights;
      return c::Source(Subject(name_, config, precision, fallback_)).footprint.flash_bytes;
    };
    Budget budget{*request_.flash_bytes, bound};
    if (!request_.compiler.empty()) {
      budget.measure = [&](const Candidate& candidate) {
        return source_of(Subject(name_, candidate.config, candidate.file(), fallback_))
            .footprint.flash_bytes;
      };
    }
    return fit_budget(compressor_, recipe,
                      request_.precision || original_.precision() != Precision::kF32, budget);
  }

  std::vector<Output> c_files(const Subject& subject, const PolicyFile& file,
                              const std::string& verdict, Json& report) const {
    const c::Source source = source_of(subject);
    const c::Footprint& footprint = source.footprint;
    report.update({{"flash_bytes", footprint.flash_bytes},
                   {"flash_measured", footprint.measured},
                   {"constant_bytes", footprint.constant_bytes},
                   {"ram_bytes", footprint.scratch_bytes + footprint.state_bytes},
                   {"state_bytes", footprint.state_bytes}});
    Policy host(subject.config, file);
    return {{path(".h"), source.header(verdict), c::kBanner},
            {path(".c"), source.code(), c::kBanner},
            {path("_check.c"),
             c::self_check(subject, std::bind_front(&Policy::act, &host), compressor_.lessons()),
             c::kBanner}};
  }

  /// With the precision in its name, it never replaces a run's own policy.
  [[nodiscard]] Output policy_output(const Candidate& chosen) const {
    Output output{path(fmt::format(".{}.safetensors", name_of(chosen.recipe.precision))),
                  chosen.bytes};
    if (std::error_code absent;
        std::filesystem::equivalent(output.path, original_.origin(), absent)) {
      throw InputError(
          "the export would replace {}, its own original; choose another --name or --out",
          original_.origin());
    }
    return output;
  }

  void write(const std::vector<Output>& outputs, Json& report) const {
    make_folder(request_.out);
    for (const Output& output : outputs) check_replaceable(output);
    for (const Output& output : outputs) {
      write_file(output.path, output.bytes);
      report["files"].push_back(output.path.string());
    }
  }

  const ExportRequest& request_;
  std::string name_;
  PolicyFile original_;
  Config config_;
  int fallback_;
  Compressor compressor_;
};

}  // namespace

Json export_policy(const ExportRequest& request) {
  if (request.format != Format::kC && (request.flash_bytes || !request.compiler.empty())) {
    throw InputError("--flash and --cc apply only to --format c");
  }
  return Exporter(request).run();
}

}  // namespace poise::deploy
