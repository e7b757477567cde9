#include <doctest/doctest.h>

#include "diff/fetch/repository.h"
#include "diff/fetch/semver.h"
#include "diff/render/variables.h"

namespace diff_sources_test {
using namespace projectgate::diff;

TEST_CASE("a range gives the highest tag within it") {
  const std::vector<std::string> tags = {"0.1.0", "0.1.5", "0.2.0",      "v1.2.0",      "1.2.10",
                                         "1.2.9", "1.3.0", "2.0.0-rc.2", "2.0.0-rc.10", "latest"};
  const std::pair<std::string, std::string> cases[] = {{"*", "1.3.0"},
                                                       {"1.2.*", "1.2.10"},
                                                       {"1.x", "1.3.0"},
                                                       {"~1.2.3", "1.2.10"},
                                                       {"^0.1.0", "0.1.5"},
                                                       {"^1.2", "1.3.0"},
                                                       {">=1.0 <1.3", "1.2.10"},
                                                       {">= 0.1, < 1", "0.2.0"},
                                                       {"<=1.2", "1.2.10"},
                                                       {"0.1 - 1.2.0", "v1.2.0"},
                                                       {"0.1.x || 3.x", "0.1.5"},
                                                       {">=2.0.0-0", "2.0.0-rc.10"},
                                                       {">1.3", ""},
                                                       {"1.2", ""},
                                                       {"main", ""},
                                                       {"", ""},
                                                       {"-1", ""},
                                                       {"99999999999999999999.*", ""}};
  for (const auto& example : cases) {
    INFO(example.first);
    CHECK(highest_in_range(example.first, tags).value_or("") == example.second);
  }
}

TEST_CASE("variables are substituted as Go's os.Expand does") {
  CHECK(substitute("$A ${A}b $Ab $$A $1x $ ${} ${A $", {{"A", "a"}}) == "a ab  $A x $  A $");
}

TEST_CASE("sourceRepos are matched as Argo CD matches them") {
  const auto permits = [](const std::vector<std::string>& patterns, const char* url) {
    return permits_repository(patterns, url);
  };
  CHECK(permits({"*"}, "https://git.example.com/a/b"));
  CHECK(permits({"https://git.example.com/a/*"}, "https://GIT.example.com/a/b.git"));
  CHECK(permits({"ssh://git@git.example.com/a/b"}, "git@git.example.com:a/b.git"));
  CHECK(permits({"!https://git.example.com/a/*"}, "https://git.example.com/c/d"));
  CHECK_FALSE(permits({}, "https://git.example.com/a/b"));
  CHECK_FALSE(permits({"https://git.example.com/a/*"}, "https://git.example.com/a/b/c"));
  CHECK_FALSE(permits({"*", "!https://git.example.com/a/*"}, "https://git.example.com/a/b"));
}

TEST_CASE("a project gets its own credentials, else shared ones, and only for their host") {
  const KnownRepositories known = {
      .repositories = {{"https://git.example.com/a.git", {{"password", "of-one"}, {"project", "one"}}},
                       {"https://git.example.com/a", {{"password", "shared"}}},
                       {"https://git.example.com/b", {{"password", "of-one"}, {"project", "one"}}}},
      .templates = {{"https://git.example.com", {{"password", "host"}}},
                    {"https://git.example.com/team", {{"password", "team"}}}}};
  const auto password = [&](const char* url, const char* project) {
    return known.find(url, project).setting("password");
  };
  CHECK(password("https://git.example.com/a", "one") == "of-one");
  CHECK(password("https://git.example.com/a", "two") == "shared");
  CHECK(password("https://git.example.com/b", "two") == "host");
  CHECK(password("https://git.example.com/team/c", "two") == "team");
  CHECK(password("https://git.example.com.example.net/a", "one").empty());
  CHECK(password("https://git.example.com@example.net/a", "one").empty());
  CHECK(password("https://me:p%40ss@git.example.com/a", "one") == "p@ss");
}

}  // namespace diff_sources_test
