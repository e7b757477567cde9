#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/json/document.h"

namespace projectgate {

// The template that each manifest in Helm's output came from, as its `# Source:` line says.
// A chart can print any such line, so a name is only text to show: never open it.
class HelmTemplates {
 public:
  // `documents` are those that were parsed from `bytes`.
  void read(std::string_view bytes, std::span<const Document> documents);
  void add(HelmTemplates others) { names_.merge(others.names_); }

  // Such as "web/templates/service.yaml", or "" if the manifest that starts at `where` has no such line.
  std::string name_at(const Location& where) const;
  // "file:line", followed by the template if there is one.
  std::string describe_place(const Location& where) const;

 private:
  std::map<std::pair<std::string, int>, std::string> names_;
};

}  // namespace projectgate
