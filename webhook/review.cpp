#include "webhook/review.h"

#include "base/json/json.h"
#include "base/text.h"

namespace projectgate::webhook {
namespace {

// The review and its `request` stand above each object.
constexpr std::size_t envelope_depth = 2;

Result<std::string> required_text(const JsonView& value, std::string_view field) {
  if (value.text().empty()) return fail("request.{} must be a string that is not empty", field);
  return std::string(value.text());
}

Result<std::string> optional_text(const JsonView& value, std::string_view field) {
  if (!value.is_null() && !value.is_string()) return fail("request.{} must be a string", field);
  return std::string(value.text());
}

Result<void> read_objects(const JsonView& fields, Request& request) {
  request.object = fields["object"];
  request.old_object = fields["oldObject"];
  const bool writes = request.operation == Operation::create || request.operation == Operation::update;
  if (!request.object.is_object() && (writes || !request.object.is_null())) {
    return fail("request.object must be an object");
  }
  if (!request.old_object.is_object() && !request.old_object.is_null()) {
    return fail("request.oldObject must be an object or null");
  }
  return {};
}

Result<void> read_target(const JsonView& fields, Request& request) {
  const JsonView kind = fields["kind"];
  request.group = TRY(optional_text(kind["group"], "kind.group"));
  request.version = TRY(optional_text(kind["version"], "kind.version"));
  request.kind = TRY(required_text(kind["kind"], "kind.kind"));
  request.resource = TRY(optional_text(fields["resource"]["resource"], "resource.resource"));
  request.subresource = TRY(optional_text(fields["subResource"], "subResource"));
  request.name = TRY(optional_text(fields["name"], "name"));
  request.namespace_name = TRY(optional_text(fields["namespace"], "namespace"));
  // With generateName, and on deletecollection, only the object has the name.
  if (request.name.empty()) request.name = request.subject()["metadata"]["name"].text();
  // The API server gives a Namespace its own name as its namespace.
  if (request.key().is_namespace()) request.namespace_name.clear();
  return {};
}

Result<Request> read_request(const JsonView& fields) {
  Request request;
  const auto operation = parse_operation(fields["operation"].text());
  if (!operation) return fail("request.operation must be CREATE, UPDATE, DELETE or CONNECT");
  request.operation = *operation;
  request.dry_run = fields["dryRun"].is_true();
  request.field_manager = fields["options"]["fieldManager"].text();
  request.names_propagation = !fields["options"]["propagationPolicy"].is_null();
  // Required, because an unknown user passes.
  const JsonView user = fields["userInfo"];
  request.actor.user = TRY(required_text(user["username"], "userInfo.username"));
  for (const JsonView& group : user["groups"].items()) request.actor.groups.emplace_back(group.text());
  TRY(read_objects(fields, request));
  TRY(read_target(fields, request));
  return request;
}

// The API server drops a warning that holds a control character.
std::string format_warnings(const std::vector<std::string>& warnings) {
  return join(warnings, ",", [](const std::string& warning) { return json_quoted(printable(warning)); });
}

}  // namespace

Result<Review> parse_review(std::string_view body, std::size_t nesting) {
  const auto review = JsonView::parse(body, nesting + envelope_depth);
  if (!review) return fail("the body cannot be read as an AdmissionReview: {}", review.error().message);
  if ((*review)["kind"].text() != "AdmissionReview") return fail("kind must be AdmissionReview");
  if ((*review)["apiVersion"].text() != "admission.k8s.io/v1") return fail("apiVersion must be admission.k8s.io/v1");
  const JsonView fields = (*review)["request"];
  if (!fields.is_object()) return fail("request must be an object");
  std::string uid = TRY(required_text(fields["uid"], "uid"));
  Request request = TRY(read_request(fields));
  return Review{std::move(uid), std::move(request)};
}

std::string format_answer(std::string_view uid, const Answer& answer) {
  std::string text = R"({"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":)";
  text += json_quoted(uid);
  if (answer.allowed) {
    text += R"(,"allowed":true)";
  } else {
    text += fmt::format(R"(,"allowed":false,"status":{{"code":403,"reason":"Forbidden","message":{}}})",
                        json_quoted(answer.message));
  }
  if (!answer.warnings.empty()) text += fmt::format(R"(,"warnings":[{}])", format_warnings(answer.warnings));
  if (!answer.patch.empty())
    text += fmt::format(R"(,"patchType":"JSONPatch","patch":"{}")", base64_encode(answer.patch));
  text += "}}";
  return text;
}

}  // namespace projectgate::webhook
