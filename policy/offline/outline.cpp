#include "policy/offline/outline.h"

#include <nlohmann/json.hpp>

#include "policy/model/kinds.h"

namespace projectgate {
namespace {

Json members_named(const Json& object, std::initializer_list<std::string_view> keys) {
  Json kept = Json::object();
  for (const std::string_view key : keys) {
    if (const Json& value = value_at(object, {key}); !value.is_null()) kept[std::string(key)] = value;
  }
  return kept;
}

}  // namespace

void reduce_to_outline(Document& manifest) {
  const Json& object = manifest.value();
  if (!object.is_object() || is_crd(object)) return;
  Json outline = members_named(object, {"apiVersion", "kind"});
  outline["metadata"] = members_named(value_at(object, {"metadata"}), {"name", "generateName", "namespace"});
  std::string text = to_text(object);
  text.shrink_to_fit();
  manifest.whole = std::make_shared<const std::string>(std::move(text));
  manifest.root = std::make_shared<const Json>(std::move(outline));
}

Result<Request> build_whole(const RequestBuilder& builder, Operation operation, const Document& manifest) {
  if (!manifest.whole) return builder.build(operation, manifest.value());
  return builder.build(operation, TRY(JsonView::parse(*manifest.whole)).to_json());
}

Result<Request> with_whole_object(Request request, const Document& manifest, const RequestBuilder& builder) {
  if (!manifest.whole) return request;
  const JsonView whole = TRY(located_at(manifest.where, build_whole(builder, Operation::create, manifest))).object;
  if (request.old_object.is_same_as(request.subject())) request.old_object = whole;
  if (!request.object.is_null()) request.object = whole;
  return request;
}

}  // namespace projectgate
