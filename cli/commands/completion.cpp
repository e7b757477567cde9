
#include "base/text.h"
#include "cli/command.h"
#include "cli/output/terminal.h"

namespace projectgate::cli {
namespace {

// What may follow one sequence of command names, such as " action run".
struct CompletionContext {
  std::string path;
  const Command* command;
};

void collect_contexts(const Command& command, const std::string& path, std::vector<CompletionContext>& contexts) {
  contexts.push_back({path, &command});
  for (const Command& child : command.subcommands) collect_contexts(child, path + " " + child.name, contexts);
}

bool is_option(const Flag& flag) {
  return flag.names.starts_with('-');
}
bool takes_value(const Flag& flag) {
  return !std::holds_alternative<bool*>(flag.target);
}

// One word in bash, zsh and fish alike: they differ on a backslash inside single quotes, but not outside.
std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' || c == '\\' ? fmt::format("'\\{}'", c) : std::string(1, c);
  return word + "'";
}

struct Suggestion {
  std::string word;
  std::string help;
};

std::vector<Suggestion> option_suggestions(const Command& command) {
  std::vector<Suggestion> suggestions = {{"--help", "Show the help"}};
  for (const Flag& flag : command.flags) {
    if (!is_option(flag)) continue;
    for (const std::string_view name : split(flag.names, ',')) suggestions.push_back({std::string(name), flag.help});
  }
  return suggestions;
}

std::vector<Suggestion> argument_suggestions(const Command& command) {
  std::vector<Suggestion> suggestions;
  for (const Command& child : command.subcommands) suggestions.push_back({child.name, child.summary});
  for (const Flag& flag : command.flags) {
    if (is_option(flag)) continue;
    for (const std::string& choice : flag.choices) suggestions.push_back({choice, ""});
  }
  return suggestions;
}

// `described` gives zsh's "word:help".
std::string shell_array(const std::vector<Suggestion>& suggestions, bool described) {
  const auto word = [&](const Suggestion& each) {
    return shell_word(described && !each.help.empty() ? each.word + ":" + each.help : each.word);
  };
  return "(" + join(suggestions, " ", word) + ")";
}

// For bash and zsh: turns $typed, $previous and $current into $suggestions. With none, the shell offers files.
std::string suggestion_code(const std::vector<CompletionContext>& contexts, bool described) {
  std::vector<std::string> paths;
  std::string by_context;
  std::string by_option;
  for (const CompletionContext& context : contexts) {
    if (!context.path.empty()) paths.push_back(shell_word(context.path));
    by_context += fmt::format("    {}) suggestions={} flags={} ;;\n", shell_word(context.path),
                              shell_array(argument_suggestions(*context.command), described),
                              shell_array(option_suggestions(*context.command), described));
    for (const Flag& flag : context.command->flags) {
      if (!is_option(flag) || !takes_value(flag)) continue;
      for (const std::string_view name : split(flag.names, ',')) {
        by_option += fmt::format("    {}) suggestions=({}) ;;\n", shell_word(fmt::format("{} {}", context.path, name)),
                                 join(flag.choices, " "));
      }
    }
  }
  return fmt::format(R"(  local chosen='' word
  local -a suggestions flags
  for word in "${{typed[@]}}"; do
    case "$chosen $word" in {}) chosen="$chosen $word" ;; esac
  done
  case "$chosen" in
{}  esac
  case "$current" in -*) suggestions=("${{flags[@]}}") ;; esac
  case "$chosen $previous" in
{}  esac
)",
                     join(paths, "|"), by_context, by_option);
}

std::string bash_completion(const std::vector<CompletionContext>& contexts) {
  return R"(_projectgate() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local -a typed=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
)" + suggestion_code(contexts, false) +
         R"(  COMPREPLY=()
  for word in "${suggestions[@]}"; do
    if [[ $word == "$current"* ]]; then COMPREPLY+=("$word"); fi
  done
}
complete -o default -F _projectgate projectgate
)";
}

std::string zsh_completion(const std::vector<CompletionContext>& contexts) {
  return R"(#compdef projectgate
_projectgate() {
  local current=${words[CURRENT]} previous=${words[CURRENT - 1]}
  local -a typed=("${(@)words[2,CURRENT-1]}")
)" + suggestion_code(contexts, true) +
         R"(  if (( ${#suggestions} )); then _describe projectgate suggestions; else _files; fi
}
if [[ ${funcstack[1]} == _projectgate ]]; then _projectgate "$@"; else compdef _projectgate projectgate; fi
)";
}

std::string fish_option(const Flag& flag) {
  std::string text;
  for (const std::string_view name : split(flag.names, ',')) {
    text += name.starts_with("--") ? fmt::format(" -l {}", name.substr(2)) : fmt::format(" -s {}", name.substr(1));
  }
  if (!flag.choices.empty()) return text + " -x -a " + shell_word(join(flag.choices, " "));
  return takes_value(flag) ? text + " -r" : text;
}

std::string fish_completion(const std::vector<CompletionContext>& contexts) {
  std::vector<std::string> paths;
  std::string lines;
  for (const CompletionContext& context : contexts) {
    paths.push_back(shell_word("projectgate" + context.path));
    const std::string start = fmt::format("complete -c projectgate -n '__projectgate_in{}'", context.path);
    for (const Suggestion& suggestion : argument_suggestions(*context.command)) {
      lines += fmt::format("{} -f -a {} -d {}\n", start, suggestion.word, shell_word(suggestion.help));
    }
    for (const Flag& flag : context.command->flags) {
      if (is_option(flag)) lines += fmt::format("{}{} -d {}\n", start, fish_option(flag), shell_word(flag.help));
    }
  }
  return fmt::format(R"(function __projectgate_in
  set -l chosen projectgate
  for word in (commandline -opc)[2..-1]
    if contains -- "$chosen $word" {}
      set chosen "$chosen $word"
    end
  end
  test "$chosen" = (string join ' ' projectgate $argv)
end
complete -c projectgate -l help -d 'Show the help'
{})",
                     join(paths, " "), lines);
}

Result<Exit> run_completion(const std::string& shell) {
  const Command root = all_commands();
  std::vector<CompletionContext> contexts;
  collect_contexts(root, "", contexts);
  if (shell == "bash") print(bash_completion(contexts));
  if (shell == "zsh") print(zsh_completion(contexts));
  if (shell == "fish") print(fish_completion(contexts));
  return Exit::success;
}

void define_completion(Command& command) {
  std::string& shell = command.runs(run_completion);
  command.flag("shell", shell, "The shell").required().one_of({"bash", "zsh", "fish"});
}

const CommandRegistration completion_command("completion", "Print a shell completion script", define_completion);

}  // namespace
}  // namespace projectgate::cli
