#include "kube/resource.h"

#include "https/client.h"

namespace projectgate::kube {

Result<std::string> path_of(const Ref& ref) {
  const Resource& resource = ref.resource;
  if (ref.name.empty() && !ref.subresource.empty()) return fail("a subresource needs its object's name");
  if (resource.namespaced && !ref.name.empty() && ref.namespace_name.empty()) return fail("it needs a namespace");
  const bool in_namespace = resource.namespaced && !ref.namespace_name.empty();
  const std::string_view segments[] = {resource.group.empty() ? "api" : "apis",
                                       resource.group,
                                       resource.version,
                                       in_namespace ? "namespaces" : "",
                                       in_namespace ? std::string_view(ref.namespace_name) : "",
                                       resource.plural,
                                       ref.name,
                                       ref.subresource};
  std::string path;
  for (const std::string_view segment : segments) {
    // The server decodes a path before it splits it, so escaping these would not be enough.
    if (segment == "." || segment == ".." || segment.find_first_of("/%") != std::string_view::npos) {
      return fail("a name may not be '.' or '..', nor hold '/' or '%'");
    }
    if (!segment.empty()) path += "/" + https::url_escaped(segment);
  }
  return path;
}

std::string describe(const Ref& ref) {
  const bool in_namespace = ref.resource.namespaced && !ref.namespace_name.empty();
  if (ref.name.empty()) return ref.resource.plural + (in_namespace ? " in " + ref.namespace_name : "");
  return fmt::format("{}{} {}{}", ref.subresource.empty() ? "" : "the " + ref.subresource + " of ", ref.resource.kind,
                     in_namespace ? ref.namespace_name + "/" : "", ref.name);
}

}  // namespace projectgate::kube
