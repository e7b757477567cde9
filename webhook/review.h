#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "policy/request.h"

namespace projectgate::webhook {

// An admission.k8s.io/v1 AdmissionReview.
struct Review {
  std::string uid;
  Request request;
};

// The error says what is wrong, for a 400, and never quotes an object.
Result<Review> parse_review(std::string_view body, std::size_t nesting = limits::nesting);

struct Answer {
  bool allowed = true;
  std::string message = {};  // of a denial
  std::vector<std::string> warnings = {};
  std::string patch = {};  // of a mutating webhook: a JSON patch
};

// The AdmissionReview that answers `uid`. A denial has status 403: on a 409 or 422, a forced sync deletes the object.
std::string format_answer(std::string_view uid, const Answer& answer);

}  // namespace projectgate::webhook
