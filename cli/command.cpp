#include "cli/command.h"

#include <map>

namespace projectgate::cli {
namespace {

struct Registered {
  const char* summary;
  void (*define)(Command&);
};

std::map<std::string, Registered>& registered_commands() {
  static std::map<std::string, Registered> commands;
  return commands;
}

}  // namespace

CommandRegistration::CommandRegistration(const char* name, const char* summary, void (*define)(Command&)) {
  registered_commands().emplace(name, Registered{summary, define});
}

Command all_commands() {
  Command root{"projectgate", "Makes Argo CD's AppProject a boundary on what is in each object."};
  for (const auto& [name, command] : registered_commands()) command.define(root.subcommand(name, command.summary));
  return root;
}

}  // namespace projectgate::cli
