#include "suggest/usage.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace projectgate::suggest {
namespace {

// The API server cuts a generateName to this length.
constexpr std::size_t longest_name_prefix = 58;

// Every string that `jq` gives for any of the objects.
Result<std::set<std::string>> texts_from(std::string_view jq, const std::vector<const UsedObject*>& objects,
                                         RuleEngine& engine) {
  std::set<std::string> texts;
  if (objects.empty()) return texts;
  const Rule rule = engine.compile(std::array{RuleSource{jq}}).at(0);
  if (!compile_error(rule).empty()) return fail("cannot compile `{}`: {}", jq, compile_error(rule));
  const RuleBatch batch{.chains = {{.rules = {rule.get()}}}, .want_values = true};
  for (const UsedObject* object : objects) {
    if (object->is_name_only) continue;
    const RuleResult result = engine.run(object->request, batch).at(0);
    if (result.kind != RuleResult::Kind::values) {
      return fail_at(object->where, "no rule could judge {}: {}; repair the object", describe(object->request),
                     result.text);
    }
    const JsonView values = TRY(JsonView::parse(result.text));
    for (const JsonView& value : values.items()) texts.emplace(value.text());
  }
  return texts;
}

// The folder of a repository, since a registry's host alone may be open to anyone. Without a folder, the repository.
std::string source_of(const std::string& repository) {
  const std::size_t last = repository.rfind('/');
  return last == repository.find('/') ? repository : repository.substr(0, last);
}

Result<void> add_registries(const Trial& trial, RuleEngine& engine, Usage& usage) {
  const auto repositories =
      TRY(texts_from(R"(images | image | .registry + "/" + .repository)", trial.with_images, engine));
  std::set<std::string> sources;
  for (const std::string& repository : repositories) sources.insert(source_of(repository));
  for (const std::string& source : sources) {
    const auto covers_it = [&](const std::string& other) { return source.starts_with(other + "/"); };
    if (std::ranges::none_of(usage.registries, covers_it)) usage.registries.insert(source);
  }
  return {};
}

bool is_domain(std::string_view text) {
  const auto is_label = [](std::string_view label) {
    return !label.empty() && std::ranges::all_of(label, [](char each) { return is_alphanumeric(each) || each == '-'; });
  };
  return std::ranges::all_of(split(text, '.'), is_label);
}

Result<void> add_hosts(const Trial& trial, RuleEngine& engine, Usage& usage) {
  for (const UsedObject* each : trial.with_hosts)
    usage.kinds_with_hosts.insert({each->request.group, each->request.kind});
  // `in_domain` is there to refuse what is no text.
  const auto hosts = TRY(texts_from("hosts | select(in_domain([]) | not)", trial.with_hosts, engine));
  std::set<std::string> domains;
  for (const std::string& host : hosts) {
    std::string domain = lower_case(host.starts_with("*.") ? host.substr(2) : host);
    if (domain.ends_with('.')) domain.pop_back();
    if (is_domain(domain)) {
      domains.insert(domain);
    } else {
      usage.other_hosts.insert(host);
    }
  }
  for (const std::string& domain : domains) {
    const auto covers_it = [&](const std::string& other) { return domain.ends_with("." + other); };
    if (std::ranges::none_of(domains, covers_it)) usage.domains.insert(domain);
  }
  return {};
}

std::string name_glob_of(const Request& request) {
  const std::string_view prefix = request.object["metadata"]["generateName"].text();
  if (!request.name.empty() || prefix.empty()) return literal_glob(request.key().name);
  return literal_glob(prefix.substr(0, longest_name_prefix)) + "*";
}

Result<void> add_crd_group(const UsedObject& crd, Usage& usage) {
  const std::string_view name = crd.request.key().name;
  const std::string_view group =
      crd.is_name_only ? name.substr(name.find('.') + 1) : crd.request.object["spec"]["group"].text();
  if (group.empty()) return fail_at(crd.where, "{}: spec.group is missing or no string", describe(crd.request));
  usage.crd_groups.emplace(group);
  return {};
}

Result<void> add_kinds(const Sample& sample, Usage& usage) {
  std::set<Kind> surely_namespaced;
  for (const UsedObject& object : sample.objects) {
    const Request& request = object.request;
    const Kind kind{request.group, request.kind};
    if (request.key().is_crd()) {
      TRY(add_crd_group(object, usage));
    } else if (request.key().is_namespace()) {
      usage.namespace_globs.insert(name_glob_of(request));
    } else if (request.namespace_name.empty()) {
      usage.cluster_kinds.insert(kind);
    } else {
      usage.namespaced_kinds.insert(kind);
      usage.namespaces.insert(request.namespace_name);
      (object.has_unknown_scope ? usage.unscoped_kinds : surely_namespaced).insert(kind);
    }
  }
  for (const Kind& kind : surely_namespaced) usage.unscoped_kinds.erase(kind);
  for (const std::string& name : sample.created_namespaces) usage.namespace_globs.insert(literal_glob(name));
  return {};
}

}  // namespace

Result<Usage> usage_of(const Sample& sample, const Trial& trial, RuleEngine& engine) {
  Usage usage;
  TRY(add_kinds(sample, usage));
  TRY(add_registries(trial, engine, usage));
  TRY(add_hosts(trial, engine, usage));
  // The routes of the Gateway API are namespaced, whether or not their CRDs are at hand.
  for (const Kind& kind : usage.kinds_with_hosts) usage.unscoped_kinds.erase(kind);
  return usage;
}

std::string literal_glob(std::string_view text) {
  std::string glob;
  for (const char letter : text) {
    if (has_text("*?[]{}\\", letter)) glob += '\\';
    glob += letter;
  }
  return glob;
}

}  // namespace projectgate::suggest
