#pragma once

#include <map>
#include <span>
#include <string>

#include "base/json/document.h"
#include "base/json/json.h"
#include "policy/applications/application.h"

// Reading an Application that no API server has checked.
namespace projectgate::diff {

// `object`, with the namespace and the project that it gets by default. Fails if it is no Application, or if its name
// could be read as a path or a pattern.
Result<Json> complete_application(const Json& object, const std::string& default_namespace);

// The same for an ApplicationSet, which has no project of its own.
Result<Json> complete_application_set(const Json& object, const std::string& default_namespace);

// The Applications among `documents`, completed, by "namespace/name".
Result<std::map<std::string, Json>> applications_among(std::span<const Document> documents,
                                                       const std::string& default_namespace);

Application summary_of(const Json& application);
// "namespace/name".
std::string qualified_name(const Json& application);

// Its `sources` or, without any, its `source`.
std::span<const Json> sources_of(const Json& application);
// "spec.source" or "spec.sources[1]".
std::string source_path(const Json& application, std::size_t index);

// A field of the wrong type would read as absent, and `targetRevision: 1.2` would then render HEAD.
Result<void> check_spec(const Json& application);
Result<void> check_source(const Json& source, const std::string& path);
// `shape` is an example: a list holds one of its items, and the key "*" stands for any key.
Result<void> check_shape(const Json& value, const Json& shape, const std::string& path);

// Go reads a key in any letter case. Keys that it takes for the same give the same text.
std::string folded_key(std::string_view key);
// `source`, with the fields of `written` under their proper names. Unknown ones are dropped.
Result<Json> decode_source_over(Json source, const Json& written, const std::string& path);

}  // namespace projectgate::diff
