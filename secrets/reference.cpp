#include "secrets/reference.h"

#include <algorithm>
#include <array>

#include "base/json/json.h"
#include "base/text.h"

namespace projectgate::secrets {
namespace {

struct Scheme {
  std::string_view start;
  std::string_view kind;
  bool has_key;
};

constexpr std::array<Scheme, 4> schemes = {{{"secretkeyref://", "Secret", true},
                                            {"secretref://", "Secret", false},
                                            {"configmapkeyref://", "ConfigMap", true},
                                            {"configmapref://", "ConfigMap", false}}};

// In any letter case, or `secretkeyref://db/password` would silently become the password.
const Scheme* scheme_of(std::string_view value) {
  const std::string start = lower_case(trim(value).substr(0, 20));
  const auto* found = std::ranges::find_if(schemes, [&](const Scheme& one) { return start.starts_with(one.start); });
  return found != schemes.end() ? found : nullptr;
}

bool is_plain_name(std::string_view name) {
  const auto is_plain = [](char letter) {
    return is_alphanumeric(letter) || letter == '-' || letter == '.' || letter == '_';
  };
  return !name.empty() && name.size() <= 253 && name != "." && name != ".." && std::ranges::all_of(name, is_plain);
}

Result<void> read_reference_options(std::string_view query, Reference& reference) {
  for (const std::string_view option : split(query, '&')) {
    constexpr std::string_view prefix = "prefix=";
    if (option == "optional" || option == "optional=true" || option == "optional=false") {
      reference.optional = option != "optional=false";
    } else if (option.starts_with(prefix) && reference.key.empty() && is_plain_name(option.substr(prefix.size()))) {
      reference.prefix = option.substr(prefix.size());
    } else {
      return fail("the reference's option {} is not valid; write ?optional{}", json_quoted(shortened(option, 60)),
                  reference.key.empty() ? ", ?prefix=NAME_ or both, joined by &" : "");
    }
  }
  return {};
}

}  // namespace

bool looks_like_reference(std::string_view value) {
  return scheme_of(value) != nullptr;
}

Result<Reference> parse_reference(std::string_view value, const std::string& default_namespace) {
  const Scheme* scheme = scheme_of(value);
  if (scheme == nullptr) return fail("not a reference");
  value = trim(value);
  const std::string_view target = value.substr(scheme->start.size());
  const std::size_t question_mark = target.find('?');
  const std::vector<std::string_view> parts = split(target.substr(0, question_mark), '/');
  const std::size_t needed = scheme->has_key ? 2 : 1;
  if (parts.size() < needed || parts.size() > needed + 1 || !std::ranges::all_of(parts, is_plain_name)) {
    return fail("the reference is malformed; write {}[namespace/]name{}, in letters, digits and - . _",
                value.substr(0, scheme->start.size()), scheme->has_key ? "/key" : "");
  }
  Reference reference{std::string(scheme->kind), parts.size() > needed ? std::string(parts[0]) : default_namespace,
                      std::string(parts[parts.size() - needed]), std::string(scheme->has_key ? parts.back() : "")};
  if (reference.namespace_name.empty()) {
    return fail("the reference names no namespace, and the Application has no destination namespace; name one");
  }
  if (question_mark != std::string_view::npos) TRY(read_reference_options(target.substr(question_mark + 1), reference));
  return reference;
}

std::string describe(const Reference& reference) {
  return fmt::format("{} {}/{}", reference.kind, reference.namespace_name, reference.name);
}

}  // namespace projectgate::secrets
