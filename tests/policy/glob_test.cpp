#include "policy/model/glob.h"

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>

namespace projectgate::glob_test {

struct Case {
  std::string pattern;
  std::string text;
  bool as_name;
  bool as_destination;
};

TEST_CASE("each glob dialect matches as Argo CD's does") {
  for (const Case& each : std::initializer_list<Case>{
           {"", "", true, true},
           {"", "apps", false, false},
           {"*", "", true, true},
           {"*.k8s.io", "rbac.authorization.k8s.io", true, true},
           {"*.k8s.io", "k8s.io", false, false},
           {"https:*", "https://a", false, true},
           {"a?c", "a/c", false, true},
           {"caf?", "café", true, true},
           {"[a-c]x", "bx", true, true},
           {"[^a]", "b", true, false},
           {"[!a]", "b", false, true},
           {"[a-z0-9]", "5", true, false},
           {"{a,b{c,d}}-*", "bd-1", false, true},
           {"{a,b}", "{a,b}", true, false},
           {"a\\*", "a*", true, true},
           {"a\\*", "ab", false, false},
           {"[a", "[a", false, false},
           {"*[]", "a", false, false},
       }) {
    CAPTURE(each.pattern);
    CAPTURE(each.text);
    CHECK(name_glob_matches(each.pattern, each.text) == each.as_name);
    CHECK(destination_glob_matches(each.pattern, each.text) == each.as_destination);
  }
}

TEST_CASE("only a double star crosses a separator") {
  CHECK(destination_glob_matches("git/*", "git/a", '/'));
  CHECK_FALSE(destination_glob_matches("git/*", "git/a/b", '/'));
  CHECK(destination_glob_matches("git/**", "git/a/b", '/'));
}

TEST_CASE("malformed globs are told apart") {
  for (const char* pattern : {"[", "[]", "[a-]", "a\\"}) CHECK_FALSE(name_glob_is_valid(pattern));
  for (const char* pattern : {"[", "[]", "[z-a]", "[a-z0-9]"}) CHECK_FALSE(destination_glob_is_valid(pattern));
  CHECK(name_glob_is_valid("[a-z0-9]*{"));
  CHECK(destination_glob_is_valid("{a,[!b]}**"));
}

TEST_CASE("a glob that would backtrack for ever gives an answer") {
  std::string pattern;
  for (int i = 0; i < 100; ++i) pattern += "*a";
  CHECK_FALSE(name_glob_matches(pattern + "b", std::string(250, 'a')));
  CHECK_FALSE(destination_glob_matches(pattern + "b", std::string(250, 'a')));
}

}  // namespace projectgate::glob_test
