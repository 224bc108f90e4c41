// The man page and the shells' completions, written from the options themselves.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "support/names.hpp"
#include "train/config.hpp"

namespace poise::cli {
namespace {

struct Command {
  /// Such as "poise power simulate".
  std::string path;
  const CLI::App* app;

  [[nodiscard]] std::vector<const CLI::App*> children() const {
    return app->get_subcommands([](const CLI::App* child) { return !child->get_group().empty(); });
  }
  [[nodiscard]] std::vector<const CLI::Option*> options() const {
    return app->get_options([](const CLI::Option* option) { return !option->get_group().empty(); });
  }
  [[nodiscard]] std::vector<std::string> next_words() const {
    std::vector<std::string> words;
    for (const CLI::App* child : children()) words.push_back(child->get_name());
    for (const CLI::Option* option : options()) {
      if (option->get_name() == "ENV")
        words.insert(words.end(), kEnvNames.begin(), kEnvNames.end());
      for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
    }
    return words;
  }
};

/// Each command comes just before its own subcommands.
std::vector<Command> commands_of(const CLI::App& root) {
  std::vector<Command> commands = {{root.get_name(), &root}};
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const Command parent = commands[i];
    auto place = static_cast<std::ptrdiff_t>(i);
    for (const CLI::App* child : parent.children()) {
      commands.insert(commands.begin() + ++place, {parent.path + ' ' + child->get_name(), child});
    }
  }
  return commands;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\n' ? " "
                                : std::string(1, letter);
  }
  return escaped;
}

void print_manual(const CLI::App& root) {
  fmt::print(
      ".TH POISE 1 \"\" \"poise {}\"\n.SH NAME\npoise \\- {}\n.SH SYNOPSIS\n"
      ".B poise\n.I COMMAND\n.RI [ OPTION ]...\n.SH COMMANDS\n",
      POISE_VERSION, root.get_description());
  for (const Command& command : commands_of(root)) {
    fmt::print(".SS {}\n{}\n", roff(command.path), roff(command.app->get_description()));
    for (const CLI::Option* option : command.options()) {
      if (command.app != &root && option == command.app->get_help_ptr()) continue;
      const bool takes_value = !option->get_positional() && option->get_expected_max() > 0;
      fmt::print(".TP\n\\fB{}\\fR {}\n{}\n",
                 roff(option->get_name(option->get_positional(), !option->get_positional())),
                 roff(takes_value ? option->get_type_name() : ""), roff(option->get_description()));
    }
  }
  fmt::print(
      ".SH EXIT STATUS\n0 on success, 2 for bad usage or input, 128 plus the signal for an "
      "interruption, and 1 for other failures.\n");
}

/// One function serves Bash and Zsh: it follows the typed words down the tree of commands.
void print_word_lists(const CLI::App& root) {
  fmt::print(
      "_poise_words() {{\n  local command=poise word\n  for word; do\n    case \"$command $word\" "
      "in\n");
  const std::vector<Command> commands = commands_of(root);
  for (const Command& command : std::span(commands).subspan(1)) {
    fmt::print("      '{0}') command='{0}' ;;\n", command.path);
  }
  fmt::print("    esac\n  done\n  case $command in\n");
  for (const Command& command : commands) {
    fmt::print("    '{}') echo '{}' ;;\n", command.path, fmt::join(command.next_words(), " "));
  }
  fmt::print("  esac\n}}\n");
}

void print_bash(const CLI::App& root) {
  print_word_lists(root);
  fmt::print("{}", R"sh(_poise() {
  local words
  words=$(_poise_words "${COMP_WORDS[@]:1:COMP_CWORD-1}")
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
  # After a command's name, a word that is no option may also be a file.
  if [[ $2 != -* && $COMP_CWORD -gt 1 ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$words" -X '-*' -f -- "$2")
  fi
}
complete -F _poise poise
)sh");
}

void print_zsh(const CLI::App& root) {
  fmt::print("#compdef poise\n");
  print_word_lists(root);
  fmt::print("{}", R"sh(compadd -- $(_poise_words "${(@)words[2,CURRENT-1]}")
(( CURRENT == 2 )) || _files
)sh");
}

void print_fish(const CLI::App& root) {
  const auto quoted = [](std::string text) {
    std::erase_if(text, [](char letter) { return letter == '\'' || letter == '\\'; });
    return '\'' + text + '\'';
  };
  for (const Command& command : commands_of(root)) {
    const std::string when = command.app == &root
                                 ? "__fish_use_subcommand"
                                 : "__fish_seen_subcommand_from " + command.app->get_name();
    for (const CLI::App* child : command.children()) {
      fmt::print("complete -c poise -n '{}' -f -a {} -d {}\n", when, child->get_name(),
                 quoted(child->get_description()));
    }
    for (const CLI::Option* option : command.options()) {
      for (const std::string& name : option->get_lnames()) {
        fmt::print("complete -c poise -n '{}' -l {} -d {}\n", when, name,
                   quoted(option->get_description()));
      }
    }
  }
}

}  // namespace

void add_manual_command(CLI::App& app) {
  static constexpr std::array<std::string_view, 4> kForms = {"man", "bash", "zsh", "fish"};
  static constexpr std::array kPrinters = {print_manual, print_bash, print_zsh, print_fish};
  const auto form = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("generate", "Print the man page, or a shell's completions");
  command.add_option("FORM", *form, "man, bash, zsh or fish")->required();
  command.callback([form, &app] { kPrinters[find_name("form", *form, kForms)](app); });
}

}  // namespace poise::cli
