#pragma once

#include "base/json/document.h"
#include "policy/offline/manifest.h"

// A parsed manifest takes many times the memory of its text. So `check` keeps each as text, with an outline of the
// fields that name it, and has only a few whole at a time.
namespace projectgate {

// For ReadOptions::on_document. A CRD stays whole, since the other manifests depend on it.
void reduce_to_outline(Document& manifest);

// The request of the whole manifest, whether or not it was reduced.
Result<Request> build_whole(const RequestBuilder& builder, Operation operation, const Document& manifest);

// `request` was made from `manifest`. If that is an outline, puts the whole object wherever the request has that.
Result<Request> with_whole_object(Request request, const Document& manifest, const RequestBuilder& builder);

}  // namespace projectgate
