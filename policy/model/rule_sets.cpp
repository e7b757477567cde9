#include "policy/model/rule_sets.h"

#include <mutex>

#include "base/embedded.h"

namespace projectgate {

namespace {

std::string_view rule_set_name(const EmbeddedFile& file) {
  const std::string_view name = file.path.substr(file.path.rfind('/') + 1);
  return name.substr(0, name.find('.'));
}

}  // namespace

std::vector<std::string_view> rule_set_names() {
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : embedded::rule_sets()) names.push_back(rule_set_name(file));
  return names;
}

const Document* find_rule_set(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string_view, Document> parsed;
  const std::lock_guard lock(mutex);
  for (const EmbeddedFile& file : embedded::rule_sets()) {
    if (rule_set_name(file) != name) continue;
    if (!parsed.contains(file.path)) {
      parsed[file.path] = parse_documents(file.text, std::string(file.path), {.field_lines = true}).value().at(0);
    }
    return &parsed[file.path];
  }
  return nullptr;
}

}  // namespace projectgate
