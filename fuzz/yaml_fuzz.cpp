// Any bytes give documents or an error, and what we write back reads as the same value.
#include <nlohmann/json.hpp>

#include <cstdlib>

#include "base/json/document.h"
#include "policy/model/policy.h"
#include "policy/model/project.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto documents = parse_documents(text, "input", {.field_lines = size % 2 == 0});
  if (!documents) return 0;
  for (const Document& document : *documents) {
    read_project(document);
    read_policy(document);
    // Through JSON text, as on the way to a cluster: a !!binary value need not be UTF-8.
    const Json value = parse_json(to_text(document.value())).value();
    if (parse_yaml(to_yaml(value), "output").value() != value) std::abort();
  }
  return 0;
}
