#include <cctype>

#include "lint/checks.h"

namespace projectgate::lint {
namespace {

bool is_image(const JqValue& value) {
  return (value.name == "image" || value.name == "images") && !value.may_be(Schema::Type::object);
}

bool is_host(const JqValue& value) {
  const std::string& name = value.name;
  return name == "host" || name == "hosts" || name == "hostnames" || name == "dnsNames" || name == "registry";
}

bool is_alphanumeric(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

// "ghcr.io" and "ghcr.io/acme", but neither "ghcr.io/acme/web-" nor "ghcr.io/acme/web:1".
bool is_open_image_prefix(std::string_view prefix) {
  if (prefix.find_first_of("./") == std::string_view::npos || !is_alphanumeric(prefix.back())) return false;
  const auto slash = prefix.rfind('/');
  return slash == std::string_view::npos || prefix.find_first_of(":@", slash) == std::string_view::npos;
}

void check_argument(const JqFacts::Call& call, const std::string& text, const Reporter& report) {
  const std::string written = fmt::format("`{}({})`", call.name, json_quoted(text));
  const bool on_image = is_image(call.input);
  if (call.name == "startswith" && on_image && is_open_image_prefix(text)) {
    const char* const more = text.find('/') == std::string::npos ? ".example.com/app" : "-other/app";
    report.add(Severity::warning, "loose-match", "{} also accepts {}; end the prefix with `/`, `:` or `@`", written,
               json_quoted(text + more));
  }
  if (is_host(call.input) && text.find('.') != std::string::npos) {
    if (call.name == "startswith" && call.input.name == "registry" && is_alphanumeric(text.back())) {
      report.add(Severity::warning, "loose-match", "{} also accepts {}; compare with `==`", written,
                 json_quoted(text + ".example.com"));
    }
    if ((call.name == "endswith" || call.name == "contains") && is_alphanumeric(text.front())) {
      report.add(Severity::warning, "loose-match", "{} also accepts {}; write `in_domain({})`", written,
                 json_quoted("not" + text), json_quoted(text));
    }
  }
  const bool finds_colon =
      call.name == "contains" || call.name == "split" || call.name == "test" || call.name == "index";
  if (on_image && text == ":" && finds_colon) {
    report.add(Severity::warning, "loose-match",
               "{} takes the port in \"registry:5000/app\" for a tag; write `image | .tag`", written);
  }
}

}  // namespace

void check_loose_match(const RuleUnderCheck& rule, const Reporter& report) {
  for (const auto& call : rule.facts.calls) {
    for (const auto& text : call.argument.texts) check_argument(call, text, report);
  }
}

}  // namespace projectgate::lint
