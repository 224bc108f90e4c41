// An unstable system cannot be simulated for long from its commands alone. So the log is cut into
// short windows, each with a start of its own. Levenberg and Marquardt's method fits the model, and
// the starts are fitted and projected out window by window. Each window is weighed by its own
// errors, so that one in which a hand touched the rig counts for little.
#include "drive/identify.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

#include <algorithm>
#include <cmath>

#include "drive/live_rig.hpp"
#include "poise/env/rig.hpp"
#include "support/error.hpp"

namespace poise::drive {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The rows of a window follow this many, whose commands may still be on their way.
constexpr int kLead = Rig::kMaxDelayPeriods + 1;
using Window = std::span<const LogRow>;

/// The first three are logarithms of factors on the guess. Each is about 1 when large.
enum Unknown { kCart, kPole, kShape, kFriction, kDamping, kPivot, kDelay, kOffset, kUnknowns };

struct Candidate {
  RigSettings settings;
  float angle_offset;
};

float fall_time(const RigSettings& rig) {
  return math::sqrt(rig.rod_length_m.middle() / rig.gravity_m_s2.middle());
}

int window_rows(const RigSettings& rig) {
  return std::max(static_cast<int>(2 * fall_time(rig) / rig.period_s), 8);
}

/// Evenly spread, and enough to leave little error.
std::vector<Window> windows_in(std::span<const Stretch> log, int rows, std::size_t most) {
  std::vector<Window> all;
  for (const Stretch& stretch : log) {
    for (int first = kLead; first + rows <= std::ssize(stretch); first += rows) {
      all.push_back(Window(stretch).subspan(first, rows));
    }
  }
  std::vector<Window> chosen(std::min(all.size(), most));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[i * all.size() / chosen.size()];
  return chosen;
}

Candidate candidate_at(const VectorXd& x, const RigSettings& guess) {
  const auto factor = [&](Unknown i) { return static_cast<float>(std::exp(x[i])); };
  const auto times = [&](Unknown i, float unit) { return static_cast<float>(x[i]) * unit; };
  const RigBody body = typical_body(guess, guess.period_s);
  RigSettings rig = guess;
  rig.cart_mass_kg = guess.cart_mass_kg.low * factor(kCart);
  rig.rod_mass_kg = guess.rod_mass_kg.low * factor(kPole);
  rig.weight_mass_kg = guess.weight_mass_kg.low * factor(kPole);
  // Motion shows the pole's moment and inertia, and no more of its shape.
  rig.rod_length_m = guess.rod_length_m.low * factor(kShape);
  rig.cart_friction_n = times(kFriction, guess.force_n.low / 4);
  rig.cart_damping_n_s_m = times(kDamping, body.mass / fall_time(guess));
  rig.pivot_damping_n_m_s = times(kPivot, body.inertia / fall_time(guess));
  rig.delay_s = times(kDelay, guess.period_s);
  return {rig, times(kOffset, 0.1F)};
}

VectorXd within_bounds(VectorXd x) {
  for (const Unknown i : {kCart, kPole, kShape, kOffset}) x[i] = std::clamp(x[i], -3.0, 3.0);
  for (const Unknown i : {kFriction, kDamping, kPivot}) x[i] = std::clamp(x[i], 0.0, 50.0);
  x[kDelay] = std::clamp<double>(x[kDelay], 0, Rig::kMaxDelayPeriods - 0.1);
  return x;
}

/// Replays windows' commands in the simulator.
class Replayer {
 public:
  /// A position's error counts as much as an angle's times `metres_per_rad`.
  Replayer(const Candidate& candidate, int steps, double metres_per_rad)
      : candidate_(candidate),
        step_s_(candidate.settings.period_s / static_cast<float>(steps)),
        steps_(steps),
        body_(typical_body(candidate.settings, step_s_)),
        metres_per_rad_(metres_per_rad) {}

  /// Each row's errors of angle and position.
  [[nodiscard]] VectorXd errors(Window window, Motion motion) const {
    const RigSettings& rig = candidate_.settings;
    const float delay = rig.delay_s.middle() / rig.period_s;
    const auto whole = static_cast<int>(delay);
    const float early_steps = (delay - static_cast<float>(whole)) * static_cast<float>(steps_);
    VectorXd errors(2 * window.size());
    Eigen::Index at = 0;
    for (const LogRow& row : window) {
      errors[at++] = double{motion[0]} + candidate_.angle_offset - row.angle;
      errors[at++] = (double{motion[2]} - row.position) / metres_per_rad_;
      const float early = (&row - whole - 1)->command * rig.force_n.middle();
      const float late = (&row - whole)->command * rig.force_n.middle();
      for (int step = 0; step < steps_; ++step) {
        const float share = math::clamp(early_steps - static_cast<float>(step), 0, 1);
        if (share > 0) motion = body_.advance(rig.model, motion, early, share * step_s_);
        if (share < 1) motion = body_.advance(rig.model, motion, late, (1 - share) * step_s_);
      }
    }
    return errors;
  }

  struct Start {
    Motion motion;
    VectorXd errors;
    /// Of the errors, by each part of the motion.
    MatrixXd slopes;
  };

  /// The start that best explains a window.
  [[nodiscard]] Start best_start(Window window) const {
    constexpr int kIterations = 10;
    constexpr Motion kNudges = {1e-4F, 1e-3F, 1e-4F, 1e-3F};
    const LogRow& before = *(window.data() - 1);
    const float span_s = 2 * candidate_.settings.period_s;
    Start start = {{window[0].angle - candidate_.angle_offset,
                    (window[1].angle - before.angle) / span_s, window[0].position,
                    (window[1].position - before.position) / span_s}};
    start.errors = errors(window, start.motion);
    start.slopes.resize(start.errors.size(), 4);
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      for (int i = 0; i < 4; ++i) {
        Motion nudged = start.motion;
        nudged[i] += kNudges[i];
        start.slopes.col(i) = (errors(window, nudged) - start.errors) / kNudges[i];
      }
      const double cost = start.errors.squaredNorm();
      take_step(window, start, least_squares(start.slopes, start.errors));
      if (!(start.errors.squaredNorm() < 0.98 * cost)) break;
    }
    return start;
  }

  static MatrixXd least_squares(const MatrixXd& a, const MatrixXd& b) {
    return MatrixXd(a.transpose() * a).lu().solve(MatrixXd(a.transpose() * b));
  }

 private:
  /// Dry friction bends the errors sharply near rest, so a whole step may go too far.
  void take_step(Window window, Start& start, const MatrixXd& step) const {
    for (const double share : {1.0, 0.3, 0.1, 0.01}) {
      Motion moved = start.motion;
      for (int i = 0; i < 4; ++i) moved[i] -= static_cast<float>(share * step(i, 0));
      VectorXd left = errors(window, moved);
      if (left.squaredNorm() < start.errors.squaredNorm()) {
        start.motion = moved;
        start.errors = std::move(left);
        return;
      }
    }
  }

  Candidate candidate_;
  float step_s_;
  int steps_;
  RigBody body_;
  double metres_per_rad_;
};

/// The geometric mean of the windows' squared errors near a point.
struct Landscape {
  VectorXd x;
  double cost = 1;
  MatrixXd curvature = MatrixXd::Zero(kUnknowns, kUnknowns);
  VectorXd gradient = VectorXd::Zero(kUnknowns);
  MatrixXd gradient_scatter = MatrixXd::Zero(kUnknowns, kUnknowns);
  double angle_noise = 1;
  double position_noise = 1;
};

struct Fitter {
  /// Real friction sets in faster than one step a period lets it.
  static constexpr int kSteps = 5;

  RigSettings guess;
  std::vector<Window> windows;
  double metres_per_rad;

  [[nodiscard]] Landscape survey(const VectorXd& x) const {
    constexpr double kNudge = 2e-3;
    constexpr double kTiny = 1e-12;
    const Replayer replayer(candidate_at(x, guess), kSteps, metres_per_rad);
    std::vector<Replayer> nudged;
    nudged.reserve(kUnknowns);
    for (int i = 0; i < kUnknowns; ++i) {
      nudged.emplace_back(candidate_at(x + kNudge * VectorXd::Unit(kUnknowns, i), guess), kSteps,
                          metres_per_rad);
    }
    const double share = 1 / static_cast<double>(windows.size());
    const auto freedom = static_cast<double>(windows[0].size() - 2);
    Landscape here = {x};
    for (const Window window : windows) {
      const Replayer::Start start = replayer.best_start(window);
      MatrixXd slopes(start.errors.size(), int{kUnknowns});
      for (int i = 0; i < kUnknowns; ++i) {
        slopes.col(i) = (nudged[i].errors(window, start.motion) - start.errors) / kNudge;
      }
      slopes -= start.slopes * Replayer::least_squares(start.slopes, slopes);
      double angle = kTiny;
      double position = kTiny;
      for (Eigen::Index i = 0; i < start.errors.size(); ++i) {
        (i % 2 == 0 ? angle : position) += start.errors[i] * start.errors[i];
      }
      const VectorXd gradient = slopes.transpose() * start.errors / (angle + position);
      here.curvature += slopes.transpose() * slopes / (angle + position);
      here.gradient += gradient;
      here.gradient_scatter += gradient * gradient.transpose();
      here.cost *= std::pow(angle + position, share);
      here.angle_noise *= std::pow(angle / freedom, share / 2);
      here.position_noise *= std::pow(position / freedom, share / 2);
    }
    here.position_noise *= metres_per_rad;
    return here;
  }

  [[nodiscard]] Landscape descend(const VectorXd& from, int iterations) const {
    Landscape best = survey(from);
    double damping = 1e-3;
    for (int iteration = 0; iteration < iterations; ++iteration) {
      MatrixXd curvature = best.curvature;
      curvature.diagonal() *= 1 + damping;
      // An unknown that is pressed against a bound stays there while the others move.
      const VectorXd free = within_bounds(best.x - 1e-6 * best.gradient.cwiseSign()) - best.x;
      for (int i = 0; i < kUnknowns; ++i) curvature(i, i) += free[i] == 0 ? 1e18 : 1e-12;
      const VectorXd step = curvature.lu().solve(best.gradient);
      if (!step.allFinite()) break;
      // A long step would try absurd rigs, which are also slow to simulate.
      const double length = std::max(2 * step.cwiseAbs().maxCoeff(), 1.0);
      const Landscape next = survey(within_bounds(best.x - step / length));
      const double gain = 1 - next.cost / best.cost;
      if (gain > 0) best = next;
      if (std::abs(gain) < 1e-3) break;
      damping *= gain > 0 ? 0.1 : 30;
    }
    return best;
  }
};

/// Motion is the same with every mass and force scaled alike.
Candidate with_total_mass(Candidate candidate, std::optional<float> total_mass_kg) {
  RigSettings& rig = candidate.settings;
  if (!total_mass_kg) return candidate;
  const float factor = *total_mass_kg / typical_body(rig, rig.period_s).mass;
  for (Range* value : {&rig.cart_mass_kg, &rig.rod_mass_kg, &rig.weight_mass_kg, &rig.force_n,
                       &rig.cart_friction_n, &rig.cart_damping_n_s_m, &rig.pivot_damping_n_m_s}) {
    *value = value->low * factor;
  }
  return candidate;
}

constexpr std::array<std::string_view, 9> kEstimateNames = {
    "total_mass_kg",   "pole_moment_kg_m",   "pole_inertia_kg_m2",  "force_n",         "delay_s",
    "cart_friction_n", "cart_damping_n_s_m", "pivot_damping_n_m_s", "angle_offset_rad"};

VectorXd estimated_values(const Candidate& candidate) {
  const RigSettings& rig = candidate.settings;
  const RigBody body = typical_body(rig, rig.period_s);
  VectorXd values(kEstimateNames.size());
  values << body.mass, body.moment, body.inertia, rig.force_n.low, rig.delay_s.low,
      body.cart_friction, body.cart_damping, body.pivot_damping, candidate.angle_offset;
  return values;
}

Landscape fit(std::span<const Stretch> log, const RigSettings& guess) {
  constexpr std::size_t kFewWindows = 16;
  constexpr std::size_t kMostWindows = 1000;
  constexpr int kIterations = 30;
  const int rows = window_rows(guess);
  Fitter fitter = {guess, windows_in(log, rows, kFewWindows), guess.rod_length_m.low / 2};
  if (fitter.windows.size() < kFewWindows) {
    throw InputError(
        "the log is too short: log at least {:.0f} s of balancing",
        std::ceil(2 * static_cast<float>(kFewWindows * rows + kLead) * guess.period_s));
  }
  // A wrong delay is a valley of its own, so each is tried briefly.
  Landscape best = {VectorXd::Zero(kUnknowns), HUGE_VAL};
  for (int periods = 0; periods < Rig::kMaxDelayPeriods; ++periods) {
    if (static_cast<float>(periods) * guess.period_s > fall_time(guess)) break;
    const Landscape tried = fitter.descend(VectorXd::Unit(kUnknowns, kDelay) * (periods + 0.5), 5);
    if (tried.cost < best.cost) best = tried;
  }
  fitter.windows = windows_in(log, rows, kMostWindows);
  best = fitter.descend(best.x, kIterations);
  // Now that each sensor's noise is known, each gets its due weight.
  fitter.metres_per_rad = best.position_noise / best.angle_noise;
  return fitter.descend(best.x, kIterations);
}

}  // namespace

Identification identify(std::span<const Stretch> log, const RigSettings& model,
                        std::optional<float> total_mass_kg) {
  const RigSettings guess = typical(model);
  const Landscape best = fit(log, guess);
  const auto at = [&](const VectorXd& x) {
    return with_total_mass(candidate_at(x, guess), total_mass_kg);
  };
  const VectorXd values = estimated_values(at(best.x));
  MatrixXd slopes(values.size(), int{kUnknowns});
  for (int i = 0; i < kUnknowns; ++i) {
    slopes.col(i) =
        (estimated_values(at(best.x + 0.01 * VectorXd::Unit(kUnknowns, i))) - values) / 0.01;
  }
  const MatrixXd influence = slopes * MatrixXd(best.curvature.lu().inverse());
  const MatrixXd covariance = influence * best.gradient_scatter * influence.transpose();

  const Candidate fitted = at(best.x);
  Identification result = {fitted.settings, fitted.angle_offset};
  result.fitted.angle_noise_rad = static_cast<float>(best.angle_noise);
  result.fitted.position_noise_m = static_cast<float>(best.position_noise);
  const VectorXd before = estimated_values({guess, 0});
  for (int i = 0; i < values.size(); ++i) {
    result.estimates.push_back(
        {kEstimateNames[i], before[i], values[i], std::sqrt(std::abs(covariance(i, i)))});
  }
  // Those are the masses and the force. A fit that ends on a limit has found nothing.
  const bool decided = std::ranges::all_of(std::span(result.estimates).first(4), [](auto& entry) {
    return entry.error < 0.25 * entry.value;
  });
  if (!decided || best.x.head(3).cwiseAbs().maxCoeff() >= 3) {
    throw InputError(
        "the log does not show the masses: the rig moved too little, or not as a pole on a cart "
        "does; log one with `poise drive --lqr --shake`");
  }
  return result;
}

Prediction predict(std::span<const Stretch> log, const RigSettings& model, float angle_offset_rad) {
  constexpr std::size_t kMostWindows = 2000;
  const int known = window_rows(model) / 2;
  const int rows = known + window_rows(model) / 2;
  const std::vector<Window> windows = windows_in(log, rows, kMostWindows);
  if (windows.empty()) throw InputError("the log for checking is too short");
  const double metres_per_rad = model.rod_length_m.middle() / 2;
  const Replayer replayer({model, angle_offset_rad}, 1, metres_per_rad);
  double angle = 0;
  double position = 0;
  for (const Window window : windows) {
    const Motion start = replayer.best_start(window.first(known)).motion;
    const VectorXd errors = replayer.errors(window, start);
    angle += std::pow(errors[2 * rows - 2], 2);
    position += std::pow(errors[2 * rows - 1] * metres_per_rad, 2);
  }
  const auto count = static_cast<double>(windows.size());
  return {(rows - known) * double{model.period_s}, std::sqrt(angle / count),
          std::sqrt(position / count)};
}

std::vector<Stretch> hold_out(std::vector<Stretch>& log) {
  std::size_t wanted = 0;
  for (const Stretch& stretch : log) wanted += stretch.size();
  std::vector<Stretch> held;
  for (wanted /= 4; wanted > 0; wanted -= held.back().size()) {
    Stretch& last = log.back();
    const std::size_t kept = last.size() - std::min(wanted, last.size());
    held.emplace_back(last.begin() + static_cast<std::ptrdiff_t>(kept), last.end());
    last.resize(kept);
    if (last.empty()) log.pop_back();
  }
  return held;
}

}  // namespace poise::drive
