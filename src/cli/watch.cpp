#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/config_flags.hpp"
#include "cli/output_path.hpp"
#include "cli/power.hpp"
#include "report/motion/gif.hpp"
#include "report/motion/live.hpp"
#include "train/evaluate.hpp"
#include "train/resolve.hpp"

namespace poise::cli {
namespace {

struct WatchFlags {
  ConfigFlags config;
  /// A policy to watch, or an environment to play.
  std::string subject;
  report::LiveSettings live;
  std::string gif;
  report::FilmSettings film;
  int width = report::GifSettings().width;
  int fps = 50;
};

void print_live_score(const Score& score, bool json) {
  const bool any = score.episodes > 0;
  if (json) {
    fmt::print("{}", json_text({{"episodes", score.episodes},
                                {"successes", score.successes},
                                {"steps", score.steps},
                                {"mean_return", any ? Json(score.mean_return()) : Json()}}));
  } else if (any) {
    fmt::print("{} of {} episodes succeeded; mean return {:.1f}.\n", score.successes,
               score.episodes, score.mean_return());
  }
}

void watch_as_gif(const WatchFlags& flags, report::Player player) {
  const double speed = flags.live.speed > 0 ? flags.live.speed : 1;
  report::FilmSettings settings = flags.film;
  settings.frame_s = speed / flags.fps;
  settings.max_s *= speed;
  const report::Film film = report::record(player, settings);
  prepare_output("--gif", flags.gif, ".gif");
  report::write_gif(flags.gif, film, {flags.width, 100 / flags.fps});
  const double seconds = film.frames.back().time_s;
  if (flags.config.json) {
    fmt::print("{}", json_text({{"gif", flags.gif},
                                {"frames", film.frames.size()},
                                {"episode_s", seconds},
                                {"ending", film.ending.empty() ? Json() : Json(film.ending)}}));
  } else {
    fmt::print("Wrote {}: {:.1f} s of {}{}{}.\n", flags.gif, seconds, film.scene.title,
               film.ending.empty() ? "" : ", where it ", film.ending);
  }
}

void watch(const WatchFlags& flags) {
  const PolicyFile file(flags.subject);
  const Config config = evaluation_config(file, flags.config.assignments());
  Policy policy(config, file);
  const report::Controller controller = report::controller_of(policy);
  if (!flags.gif.empty()) return watch_as_gif(flags, {config, controller});
  print_live_score(report::watch_live(config, controller, flags.live), flags.config.json);
}

/// Returns the options that only a terminal has a use for.
std::array<CLI::Option*, 2> add_live_options(CLI::App& command, report::LiveSettings& live,
                                             const std::string& usual_speed) {
  command.add_option("--speed", live.speed, "Below 1 for slow motion (" + usual_speed + ")")
      ->check(number_between(report::kSlowestSpeed, report::kFastestSpeed))
      ->type_name("X");
  return {command.add_option("--episodes", live.episodes, "Quit after this many")
              ->check(CLI::Range(1, 1'000'000'000).description(""))
              ->type_name("N"),
          command.add_flag("--ascii", live.ascii, "For a terminal without UTF-8 or Braille")};
}

}  // namespace

void add_watch_command(CLI::App& app) {
  const auto flags = std::make_shared<WatchFlags>();
  CLI::App& command = *app.add_subcommand("watch", "See a policy act, in the terminal or as a GIF");
  command.add_option("POLICY", flags->subject, "A run folder or a policy file")->required();
  flags->config.add_for_evaluation_to(command);
  const auto terminal_options = add_live_options(command, flags->live, "1");
  CLI::Option* const gif = command.add_option("--gif", flags->gif, "Write one episode to a file")
                               ->type_name("FILE.gif")
                               ->group("Animation");
  for (CLI::Option* const option : terminal_options) gif->excludes(option);
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    return command.add_option(name, value, help)->needs(gif)->group("Animation");
  };
  add("--seconds", flags->film.max_s, "The longest that it may play (20)")
      ->check(number_between(0.1, 600));
  add("--shove-every", flags->film.shove_every_s, "Seconds between shoves, right and left by turns")
      ->check(number_between(0.1, 1e6));
  add("--width", flags->width, "In pixels (600)")->check(CLI::Range(200, 2400).description(""));
  add("--fps", flags->fps, "Frames a second (50)")->check(CLI::IsMember({10, 20, 25, 50}));
  command.callback([flags] { watch(*flags); });
}

void add_play_command(CLI::App& app) {
  const auto flags = std::make_shared<WatchFlags>();
  CLI::App& command =
      *app.add_subcommand("play", "Try an environment yourself, with the arrow keys");
  command.add_option("ENV", flags->subject, fmt::to_string(fmt::join(kEnvNames, ", ")))->required();
  flags->config.add_basics_to(command);
  add_live_options(command, flags->live, "0.05 for the rigs, 0.25 for CartPole, else 1");
  command.callback([flags] {
    const Config config =
        resolve(flags->config.assignments() + Assignments{{"env", flags->subject}});
    print_live_score(report::play_live(config, flags->live), flags->config.json);
  });
}

}  // namespace poise::cli
