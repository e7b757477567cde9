#include "cli/parse_arguments.h"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "base/text.h"

namespace projectgate::cli {
namespace {

// CLI11 reads a positional `[a,b]` as two values. After `--`, a leading NUL, which no argument can hold, hides it.
std::vector<std::string> shielded_arguments(int argc, char** argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  for (auto at = std::ranges::find(arguments, "--"); at != arguments.end(); ++at) {
    if (at->starts_with('[')) at->insert(0, 1, '\0');
  }
  return {arguments.rbegin(), arguments.rend()};  // CLI11 takes them from the back
}

std::string unshielded(const std::string& value) {
  return value.starts_with('\0') ? value.substr(1) : value;
}

struct FlagBinder {
  CLI::App& app;
  const Flag& flag;

  CLI::Option* operator()(bool* target) const { return app.add_flag(flag.names, *target, flag.help); }

  CLI::Option* operator()(std::vector<std::string>* target) const {
    // One value per use, or `-p a.yaml b.yaml` would take the manifest for a policy. A callback takes them as they
    // are, where a vector would read `{}` as an empty list.
    const auto assign = [target](const CLI::results_t& values) {
      *target = values;
      return true;
    };
    CLI::Option* option = app.add_option(flag.names, assign, flag.help)->type_name("TEXT")->take_all();
    return flag.names.starts_with('-') ? option : option->expected(1, -1)->allow_extra_args();
  }

  template <typename T>
  CLI::Option* operator()(T* target) const {
    return app.add_option(flag.names, *target, flag.help)->capture_default_str();
  }
};

void describe_to(CLI::App& app, const Command& command, const Command*& chosen) {
  for (const Flag& flag : command.flags) {
    CLI::Option* option =
        std::visit(FlagBinder{app, flag}, flag.target)->required(flag.is_required)->transform(unshielded);
    if (!flag.choices.empty()) option->check(CLI::IsMember(flag.choices));
  }
  app.require_subcommand(0, 1);
  for (const Command& below : command.subcommands) {
    CLI::App* subcommand = app.add_subcommand(below.name, below.summary);
    subcommand->preparse_callback([&chosen, &below](std::size_t) { chosen = &below; });
    describe_to(*subcommand, below, chosen);
  }
}

}  // namespace

Result<const Command*> parse_arguments(const Command& root, const std::string& version, int argc, char** argv) {
  CLI::App app(root.summary, root.name);
  app.set_version_flag("--version", version);
  const Command* chosen = &root;
  describe_to(app, root, chosen);
  try {
    app.parse(shielded_arguments(argc, argv));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    return fail("{}; see --help", error.what());
  }
  if (chosen->run) return chosen;
  return fail("name a command: {}; see --help", join(chosen->subcommands, ", ", &Command::name));
}

}  // namespace projectgate::cli
