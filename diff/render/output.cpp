#include "diff/render/output.h"

#include "policy/offline/helm_templates.h"

namespace projectgate::diff {

Result<std::vector<Document>> parse_output(std::string_view text, const std::string& name, const SecretMask& mask) {
  std::vector<Document> manifests = TRY(parse_documents(text, name));
  HelmTemplates templates;
  templates.read(text, manifests);
  for (Document& manifest : manifests) {
    const std::string source = templates.name_at(manifest.where);
    if (!source.empty()) manifest.where = {mask.applied_to(source)};
  }
  return manifests;
}

}  // namespace projectgate::diff
