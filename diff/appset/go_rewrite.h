#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"

// Turns a Go template written for Argo CD into one that means the same to helm. Nothing is evaluated here.
//
// This is also what confines a tenant's template: it may call only the functions in chart/functions.txt, and the
// templates that it defines or calls get names of their own.
namespace projectgate::diff {

// Go's option `missingkey`. Helm always runs with `zero`.
enum class MissingKey : std::uint8_t { invalid, zero, error };

// A place at which chart/functions.tpl may refuse to go on.
struct CallSite {
  std::string place;    // the field, and the line in it
  std::string subject;  // the function, or the chain of keys
};

// Of all the templates of one helm run.
struct Rewriting {
  MissingKey missing_key = MissingKey::invalid;
  std::vector<std::string> fields = {};
  std::vector<std::string> templates = {};  // each keeps its line numbers
  std::vector<CallSite> sites = {};
  std::set<std::string> varying_functions = {};  // those in use whose result differs from run to run
};

// Adds `text`, which is the value of `field`. Syntax errors are mostly left for helm to find.
Result<void> add_template(Rewriting& rewriting, std::string_view text, const std::string& field);

}  // namespace projectgate::diff
