#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"

// Commands describe their flags as plain data. Only cli/parse_arguments.cpp includes CLI11, which is slow to compile.
namespace projectgate::cli {

// An Error is exit 2, with its message on stderr.
enum class Exit { success = 0, failure = 1 };

struct Flag {
  // "-p,--policy". Without a dash, a positional argument.
  std::string names;
  // A bool is a switch, and a vector repeats. What it holds beforehand is the default.
  std::variant<bool*, int*, std::string*, std::vector<std::string>*> target;
  std::string help;
  bool is_required = false;
  std::vector<std::string> choices = {};

  Flag& required() {
    is_required = true;
    return *this;
  }
  Flag& one_of(std::vector<std::string> values) {
    choices = std::move(values);
    return *this;
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::list<Flag> flags = {};
  std::list<Command> subcommands = {};
  std::function<Result<Exit>()> run = {};

  // Sets `run`. Returns the values that `function` will get, for the flags to fill in.
  template <typename Values>
  Values& runs(Result<Exit> (*function)(const Values&)) {
    const auto values = std::make_shared<Values>();
    run = [function, values] { return function(*values); };
    return *values;
  }

  template <typename T>
  Flag& flag(std::string names, T& target, std::string help) {
    return flags.emplace_back(Flag{std::move(names), &target, std::move(help)});
  }
  Command& subcommand(std::string subcommand_name, std::string subcommand_summary) {
    return subcommands.emplace_back(Command{std::move(subcommand_name), std::move(subcommand_summary)});
  }
};

// Each command's file has one of these at namespace scope.
struct CommandRegistration {
  CommandRegistration(const char* name, const char* summary, void (*define)(Command&));
};

// The root command, with every registered one below it in name order.
Command all_commands();

}  // namespace projectgate::cli
