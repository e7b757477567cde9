#include "policy/offline/helm_templates.h"

#include <algorithm>

#include "base/json/stream_text.h"
#include "base/text.h"
#include "policy/model/kinds.h"

namespace projectgate {
namespace {

constexpr std::string_view source_comment = "# Source: ";
// A longer name is dropped, not cut: a mask would not recognise half of a Secret's value.
constexpr std::size_t longest_template_name = 512;

// Helm writes the line first, so a later one is the chart's own comment, or part of a value.
std::string_view template_named_in(std::string_view part) {
  if (part.starts_with("---")) part.remove_prefix(std::min(part.find('\n'), part.size() - 1) + 1);
  if (!part.starts_with(source_comment)) return {};
  part.remove_prefix(source_comment.size());
  const std::string_view name = trim(part.substr(0, part.find('\n')));
  return name.size() <= longest_template_name ? name : std::string_view();
}

}  // namespace

void HelmTemplates::read(std::string_view bytes, std::span<const Document> documents) {
  const auto text = decoded_text(bytes, "");
  if (!text || !has_text(*text, source_comment)) return;
  const auto parts = cut_documents(*text, "", false);
  if (!parts) return;
  std::string_view previous;
  for (const Document& document : documents) {
    const auto next = std::ranges::upper_bound(*parts, document.where.line, {}, &YamlPart::first_line);
    if (next == parts->begin()) continue;
    std::string_view name = template_named_in(std::prev(next)->text);
    // Helm prints a file in crds/ whole, under one line.
    if (name.empty() && has_text(previous, "crds/") && is_crd(document.value())) name = previous;
    if (!name.empty()) names_[{document.where.file, document.where.line}] = name;
    previous = name;
  }
}

std::string HelmTemplates::name_at(const Location& where) const {
  const auto found = names_.find({where.file, where.line});
  return found == names_.end() ? "" : found->second;
}

std::string HelmTemplates::describe_place(const Location& where) const {
  const std::string name = name_at(where);
  return describe(where) + (name.empty() ? "" : ", template " + name);
}

}  // namespace projectgate
