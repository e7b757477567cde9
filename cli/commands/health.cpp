#include "lua/scripts/health.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/flags/script_flags.h"
#include "cli/output/terminal.h"

namespace projectgate::cli {
namespace {

struct HealthFlags {
  ScriptFlags script;
  std::string namespace_name;
};

std::string format_health(const lua::Health& health) {
  if (health.status.empty()) return "No health status\n";
  const Colour colour = health.status == "Healthy"    ? Colour::green
                        : health.status == "Degraded" ? Colour::red
                                                      : Colour::yellow;
  return paint(colour, health.status) + (health.message.empty() ? "" : ": " + printable(health.message)) + "\n";
}

Result<Exit> run_health(const HealthFlags& flags) {
  const ScriptSubject subject = TRY(load_subject(flags.script, flags.namespace_name));
  lua::Runner runner;
  const std::optional<lua::Health> found =
      TRY(lua::health_of(runner, subject.catalog, subject.object, subject.options));
  if (!found) {
    print_note(
        fmt::format("{} has no health script; give one with --config, or use Argo CD's: set --customizations or "
                    "PROJECTGATE_CUSTOMIZATIONS to https://github.com/argoproj/argo-cd#v3.4.3, with your version",
                    lua::kind_key(subject.object.value())));
  }
  const lua::Health health = found.value_or(lua::Health{});
  if (flags.script.output == "json") {
    print_json({{"status", health.status}, {"message", health.message}});
  } else {
    print(format_health(health));
  }
  return Exit::success;
}

const CommandRegistration health_command("health", "Assess an object's health as Argo CD does", [](Command& command) {
  HealthFlags& flags = command.runs(run_health);
  add_script_flags(command, flags.script);
  command.flag("-n,--namespace", flags.namespace_name, "The namespace of KIND/NAME");
});

}  // namespace
}  // namespace projectgate::cli
