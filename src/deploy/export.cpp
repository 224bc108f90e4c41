#include "deploy/export.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <functional>

#include "deploy/budget.hpp"
#include "deploy/onnx/model.hpp"
#include "deploy/skill.hpp"
#include "deploy/stand_in.hpp"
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

Config world_of(const ExportRequest& request, const PolicyFile& original) {
  Config config = evaluation_config(original, request.world);
  if (request.supplied) {
    request.supplied->attach_to(config);
  } else if (config.env == EnvId::kExternal) {
    config.external = make_stand_in(config, original);
  }
  return config;
}

/// What a score in the stand-in means.
double agreement(const Score& score) { return score.returns / static_cast<double>(score.steps); }

/// Whether a score comes near the task's default targets, or null if it has none. The margins
/// spare a solved policy, which meets its targets on other starts than these.
Json does_task(const Config& config, const Score& score) {
  constexpr double kMargin = 0.05;
  const bool external = config.env == EnvId::kExternal;
  if (external && config.described.success != Success::kReturn) return nullptr;
  const double target = external ? config.described.success_return : config.train.target_return;
  return Tolerance::success_rate(score) >= config.train.target_success - kMargin &&
         score.mean_return() + 2 * score.standard_error().value_or(0) >=
             target - kMargin * std::abs(target);
}

class Exporter {
 public:
  explicit Exporter(const ExportRequest& request)
      : request_(request),
        name_(identifier_for(request.name)),
        original_(request.policy),
        config_(world_of(request, original_)),
        closed_loop_(config_.env != EnvId::kExternal || request.supplied),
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
          "the {} {} has lost its skill: it {}, and its original {}; compress it "
          "less, or use --force (in Python, force=True)",
          name_of(subject.precision), shape_text(subject.config), score_text(after),
          score_text(before));
    }

    const Json capable = closed_loop_ ? does_task(config_, before) : Json(nullptr);
    std::string verdict =
        (closed_loop_ ? "In simulation it " : "Never played, it ") + score_text(after) + '.';
    if (capable == false) {
      verdict += "\n * ITS ORIGINAL DOES NOT DO ITS TASK: it " + score_text(before) + '.';
    }

    Json report = {{"name", name_},
                   {"format", kFormatNames[static_cast<int>(request_.format)]},
                   {"env", config_.env_name()},
                   {"closed_loop", closed_loop_},
                   {"keeps_skill", skilled && !closed_loop_ ? Json(nullptr) : Json(skilled)},
                   {"original_does_task", capable},
                   {"fallback_action", fallback_}};
    report.update(candidate_json(chosen, after));
    report["original"] = candidate_json({{original_.precision()}, config_}, before);

    std::vector<Output> outputs =
        request_.format == Format::kC
            ? c_files(subject, file, verdict, report)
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
  [[nodiscard]] std::string score_text(const Score& score) const {
    if (!closed_loop_) {
      return fmt::format("takes the original's action on {:.1f}% of random inputs",
                         100 * agreement(score));
    }
    return fmt::format(
        "{} {} episodes with a mean return of {:.1f}",
        config_.counts_successes() ? fmt::format("succeeds in {} of", score.successes) : "plays",
        score.episodes, score.mean_return());
  }

  [[nodiscard]] Json candidate_json(const Candidate& candidate, const Score& score) const {
    const bool counted = closed_loop_ && config_.counts_successes();
    Json json = {{"shape", shape_text(candidate.config)},
                 {"precision", name_of(candidate.recipe.precision)},
                 {"courses", candidate.courses},
                 {"episodes", closed_loop_ ? score.episodes : 0},
                 {"successes", counted ? Json(score.successes) : Json(nullptr)},
                 {"mean_return", closed_loop_ ? Json(score.mean_return()) : Json(nullptr)},
                 {"weight_bytes", weight_bytes(candidate.config, candidate.recipe.precision)}};
    if (!closed_loop_) json["agreement"] = agreement(score);
    return json;
  }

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
    FileSet files;
    for (const Output& output : outputs) {
      files.add(output.path).write(output.bytes);
      report["files"].push_back(output.path.string());
    }
    files.commit();
  }

  const ExportRequest& request_;
  std::string name_;
  PolicyFile original_;
  Config config_;
  bool closed_loop_;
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
