#include "diff/fleet/member.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/application_fields.h"
#include "diff/appset/application_set.h"

namespace projectgate::diff {

std::string member_key(const Json& object) {
  return kind_in(object) + " " + qualified_name(object);
}

ApplicationReport report_on(const Json& object) {
  return {.name = qualified_name(object) + (is_application_set(object) ? " (ApplicationSet)" : ""), .access = "get"};
}

Result<bool> caller_may(const Context& context, std::string_view verb, const Json& object) {
  Application subject = summary_of(object);
  const bool is_set = is_application_set(object);
  if (is_set) {
    subject.project = text_at(object, {"spec", "template", "spec", "project"});
    // A template can name any project, so it takes a right to all of them.
    if (subject.project.empty() || has_text(subject.project, "{{")) subject.project = "*";
  }
  auto answer = (is_set ? context.may_on_set : context.may)(verb, subject);
  if (answer || !context.render.shared) return answer;
  return fail("the token's issuer did not answer a question about your access; try again");
}

}  // namespace projectgate::diff
