#include <doctest/doctest.h>

#include "https/url.h"
#include "kube/discovery.h"

namespace projectgate::kube::paths_test {

TEST_CASE("a path escapes its names, and takes a namespace only where one belongs") {
  CHECK(path_of({resources::secrets, "a", "b?c=d e#"}).value() == "/api/v1/namespaces/a/secrets/b%3Fc%3Dd%20e%23");
  CHECK(path_of({resources::applications}).value() == "/apis/argoproj.io/v1alpha1/applications");
  CHECK(path_of({{"", "v1", "nodes", "Node", false}, "a", "b", "status"}).value() == "/api/v1/nodes/b/status");
}

TEST_CASE("a name cannot lead to another object") {
  for (const char* name : {"..", ".", "a/b", "a%2Fb"}) {
    CHECK_FALSE(path_of({resources::secrets, "a", name}));
    CHECK_FALSE(path_of({resources::secrets, name, "a"}));
  }
  CHECK_FALSE(path_of({resources::secrets, "", "a"}));
  CHECK_FALSE(path_of({resources::secrets, "a", "", "status"}));
}

TEST_CASE("a server's URL may have a port, a prefix or an IPv6 address") {
  const auto parts = [](std::string_view text) {
    const auto url = https::parse_url(text);
    return url ? fmt::format("{} {} {}", url->host, url->port, url->prefix) : "refused";
  };
  CHECK(parts("https://a.example/") == "a.example 443 ");
  CHECK(parts("http://a:81/k8s/c-1/") == "a 81 /k8s/c-1");
  CHECK(parts("https://[fd00::1]:6443") == "fd00::1 6443 ");
  CHECK(parts("https://[fd00::1]") == "fd00::1 443 ");
  for (const char* bad : {"a.example", "https://", "https://u:p@a", "https://a:0", "https://a:1x", "https://a b"}) {
    CHECK(parts(bad) == "refused");
  }
}

TEST_CASE("a resource is found by each of kubectl's names for it") {
  const Discovery discovery = {{
      {.resource = {"", "v1", "events", "Event"}, .aliases = {"ev"}, .preferred = true},
      {.resource = {"events.k8s.io", "v1", "events", "Event"}, .preferred = true},
      {.resource = {"a.io", "v2", "widgets", "Widget"}, .aliases = {"wi", "gadgets"}, .preferred = true},
      {.resource = {"a.io", "v1", "widgets", "Widget"}},
      {.resource = {"b.io", "v1", "gadgets", "Gadget"}, .preferred = true},
  }};
  const std::pair<const char*, std::string> cases[] = {
      {"ev", "v1"},
      {"events.events.k8s.io", "events.k8s.io/v1"},
      {"Widget", "a.io/v2"},
      {"wi.a.io", "a.io/v2"},
      {"widgets.v1.a.io", "a.io/v1"},
      {"gadgets", "b.io/v1"},
      {"widgets.b.io", ""},
      {"", ""},
  };
  for (const auto& named : cases) {
    const auto found = discovery.for_name(named.first);
    CHECK((found ? found->resource.api_version() : "") == named.second);
  }
}

}  // namespace projectgate::kube::paths_test
