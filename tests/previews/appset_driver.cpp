// Lets pytest call diff/appset/. Reads {"cases": [...]} from standard input, and prints a list with an answer for each.
// A case has a "set", and may have "live" documents or a "kubeconfig", a "revision" to redirect to, "argocd" with a url
// and a token, and "frozen" for a Reach that admits nothing new.
#include <nlohmann/json.hpp>

#include <iostream>
#include <sstream>

#include "diff/appset/application_set.h"
#include "kube/credentials.h"

namespace projectgate::diff {
namespace {

Result<Json> expand(const Json& question, const Context& shared, Workspace& workspace) {
  Context context = shared;
  std::vector<Document> live;
  for (const Json& object : items_at(question, {"live"})) live.push_back(make_document(object, {}));
  context.generators.live = generator_documents(live, context.argocd_namespace);
  if (question.contains("kubeconfig")) {
    context.cluster = kube::Client(TRY(kube::load_credentials(text_at(question, {"kubeconfig"}), "")));
  }
  if (question.contains("argocd")) {
    const https::Endpoint argocd = {.url = text_at(question, {"argocd", "url"}), .insecure = true};
    context.generators.ask_argocd = generate_api(argocd, text_at(question, {"argocd", "token"}));
  }
  Redirect redirect;
  if (question.contains("revision")) {
    redirect = [&](const std::string&, const std::string&) { return text_at(question, {"revision"}); };
  }
  const Json& set = value_at(question, {"set"});
  Reach reach = generator_reach(context, set);
  if (true_at(question, {"frozen"})) reach.freeze();
  const auto made = TRY(generate_applications(context, workspace, set, redirect, &reach));
  Json reads = Json::array();
  for (const auto& read : generator_repositories(set)) reads.push_back({read.url, read.revision, read.is_templated});
  return Json{{"applications", made.applications}, {"warnings", made.warnings}, {"reads", reads}};
}

}  // namespace
}  // namespace projectgate::diff

int main() {
  using namespace projectgate;
  std::ostringstream text;
  text << std::cin.rdbuf();
  const Json input = parse_json(text.str()).value();
  const auto cache = diff::ScratchFolder::make();
  diff::Context context;
  context.render.cache = cache.value().path();
  auto workspace = diff::Workspace::open(context.render);
  Json answers = Json::array();
  for (const Json& question : items_at(input, {"cases"})) {
    const auto answer = diff::expand(question, context, workspace.value());
    answers.push_back(answer ? *answer : Json{{"error", describe(answer.error())}});
  }
  std::cout << to_text(answers) << '\n';
}
