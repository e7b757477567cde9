#pragma once

#include <set>
#include <string>
#include <vector>

namespace projectgate::lua {

// The libraries that a script gets beyond base, table, package and the safe part of os.
using Libraries = std::set<std::string>;

// Every library that can be opened. None reaches outside the script.
inline std::vector<std::string> safe_libraries() {
  return {"string", "math", "coroutine"};
}

struct Script {
  std::string text;
  std::string origin;  // what messages call it: a path, or a key of argocd-cm
  bool opens_all_libraries = false;
  bool is_builtin = false;
};

}  // namespace projectgate::lua
