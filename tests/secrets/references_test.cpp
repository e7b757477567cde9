#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "base/json/document.h"
#include "secrets/application_references.h"
#include "secrets/stock_syntax.h"

namespace projectgate::secrets::references_test {

Json application_with(const std::string& plugin) {
  return parse_yaml(
             "{metadata: {name: web, namespace: argocd}, spec: {project: team-a, destination: {namespace: shop}, "
             "sources: [{path: x}, {plugin: " +
                 plugin + "}]}}",
             "test")
      .value();
}

TEST_CASE("envFrom and valueFrom become ordinary values") {
  const Json stock = with_stock_references(application_with(R"({
      envFrom: [{secretRef: {name: a}}, {configMapRef: {name: b, namespace: c, optional: true}, prefix: P_}],
      env: [{name: A, value: plain}, {name: B, valueFrom: {secretKeyRef: {name: d, key: e, optional: true}}}]})"))
                         .value();
  CHECK(stock == application_with(R"({env: [
      {name: ENV_FROM_1, value: "secretRef://a"}, {name: ENV_FROM_2, value: "configMapRef://c/b?prefix=P_&optional"},
      {name: A, value: plain}, {name: B, value: "secretKeyRef://d/e?optional"}]})"));
  CHECK(with_stock_references(stock).value() == stock);
}

TEST_CASE("references are found with their namespace, as the plugin will see them") {
  const auto references = references_of(application_with(R"({
      envFrom: {secretRef: {name: a}},
      env: [{name: A, value: "configMapKeyRef://$ARGOCD_APP_PROJECT_NAME/${ARGOCD_APP_NAME}-db/url"}, {name: B, value: $}],
      parameters: [{name: helm-parameters, map: {db.password: "secretKeyRef://db/password", replicas: "2"}}]})"),
                                        "argocd")
                              .value();
  REQUIRE(references.size() == 3);
  CHECK(describe(references[0].reference) == "Secret shop/a");
  CHECK(describe(references[1].reference) == "ConfigMap team-a/web-db");
  CHECK(references[2].field == "spec.sources[1].plugin.parameters[helm-parameters].map[db.password]");
}

TEST_CASE("a hydrator's plugin may not read a Secret, even a granted one") {
  const auto documents = parse_documents(R"({apiVersion: projectgate.dev/v1alpha1, kind: ProjectPolicy,
      metadata: {name: team-a}, spec: {secrets: [{namespace: shop, name: a}]}})",
                                         "test")
                             .value();
  const Snapshot snapshot = make_snapshot(documents, {}, std::make_shared<RuleEngine>()).value();
  Json application = application_with("{envFrom: {secretRef: {name: a}}}");
  CHECK(authorise_application(application, snapshot).has_value());
  application["spec"]["sourceHydrator"]["drySource"] = application["spec"]["sources"][1];
  const Result<void> refused = authorise_application(application, snapshot);
  REQUIRE(!refused);
  CHECK(refused.error().message.find("commit the Secret's value to Git") != std::string::npos);
}

TEST_CASE("a mistake in a reference names its field") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{envFrom: {secretRef: {}}}", "spec.sources[1].plugin.envFrom.secretRef.name: is missing"},
      {"{envFrom: [{secretsRef: {name: a}}]}", "did you mean secretRef?"},
      {"{envFrom: [{secretRef: {name: a}, configMapRef: {name: a}}]}", "exactly one of"},
      {"{envFrom: [{secretRef: {name: other/a}}]}", "must not hold /"},
      {"{envFrom: [{secretRef: {name: a, optional: maybe}}]}", "must be true or false"},
      {"{env: [{name: A, value: x, valueFrom: {secretKeyRef: {name: a, key: b}}}]}", "cannot stand beside value"},
      {"{env: [{name: A, valueFrom: {fieldRef: {}}}]}", "env[0].valueFrom.fieldRef: unknown field"},
      {"{env: [{name: A, value: 'secretKeyRef://$ARGOCD_APP_REVISION/b'}]}", "env[A]: the reference is malformed"},
      {"{env: A}", "must be a list"},
  };
  for (const auto& one : cases) {
    CAPTURE(one.first);
    const auto references = references_of(application_with(one.first), "argocd");
    REQUIRE(!references);
    CAPTURE(references.error().message);
    CHECK(references.error().message.find(one.second) != std::string::npos);
  }
}

}  // namespace projectgate::secrets::references_test
