#include "diff/appset/generators.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/appset/set_fields.h"
#include "diff/fetch/git_checkout.h"

namespace projectgate::diff {
namespace {

// The older style takes only strings, and below `values` a map of them.
Result<Json> flat_element(const Json& element, std::size_t index) {
  Json parameters = Json::object();
  for (const auto& [key, value] : members_of(element)) {
    if (key != "values") {
      parameters[key] = value;
      continue;
    }
    if (!value.is_object()) return fail("elements[{}].values must be a map", index);
    for (const auto& [name, member] : members_of(value)) parameters["values." + name] = member;
  }
  if (std::all_of(parameters.begin(), parameters.end(), [](const Json& value) { return value.is_string(); })) {
    return parameters;
  }
  return fail("elements[{}] has a value that is no string; put it in quotes, or set goTemplate", index);
}

Result<ParameterSets> list_parameters(const Json& generator, bool is_go, Tally& tally) {
  ParameterSets sets;
  for (const Json& element : items_at(generator, {"elements"})) {
    sets.push_back(is_go ? element : TRY(flat_element(element, sets.size())));
  }
  // The text may come from a file, so the parser's message is not shown.
  const auto more = parse_yaml(text_at(generator, {"elementsYaml"}), "elementsYaml");
  if (!more || !(more->is_null() || more->is_array())) return fail("elementsYaml must be a YAML list");
  append(sets, items_at(*more, {}));
  for (Json& set : sets) {
    if (set.is_null()) set = Json::object();
    if (!set.is_object()) return fail("each item of elementsYaml must be a map");
    TRY(tally.add(set));
  }
  return sets;
}

Result<Json> matrix_pair(const Json& first, Json second, bool is_go) {
  if (is_go) {
    TRY(override_parameters(second, first));
    return second;
  }
  for (Json& value : second) value = go_text(value);
  for (const auto& [key, value] : members_of(first)) {
    const std::string text = go_text(value);
    // The key is not named, since it may come from a file.
    if (*second.emplace(key, text).first != text) {
      return fail("both generators set a parameter, to different values; rename it, or set pathParamPrefix");
    }
  }
  return second;
}

Result<std::map<std::string, Json*>> by_merge_key(ParameterSets& sets, const Json& generator, std::size_t child) {
  std::map<std::string, Json*> keyed;
  const auto keys = texts_at(generator, {"mergeKeys"});
  for (Json& set : sets) {
    Json values = Json::array();
    for (const auto& key : keys) values.push_back(value_at(set, {key}));
    if (!keyed.emplace(to_text(values), &set).second) {
      return fail("generators[{}] makes two parameter sets that agree in all mergeKeys; add a key that differs", child);
    }
  }
  return keyed;
}

bool takes_values(std::string_view kind) {
  return kind == "git" || kind == "clusters";
}

// The fields that choose what a git or cluster generator finds.
std::string search_of(const std::string& kind, const Json& generator) {
  Json search = {{"kind", kind}};
  for (const char* key : {"repoURL", "revision", "files", "directories", "selector"}) {
    search[key] = value_at(generator, {key});
  }
  return to_text(search);
}

// What such a search finds would reach the caller through the Applications' values.
Result<void> check_finds_nothing(const Result<ParameterSets>& found) {
  if (found && found->empty()) return {};
  return fail(
      "the change points this generator at what the live ApplicationSet does not read; that needs update access");
}

}  // namespace

// A matrix fills its second generator from files, which whoever chooses the revision may have written.
bool Generators::is_new_search(const std::string& kind, const Json& generator) {
  const std::string search = search_of(kind, generator);
  return !written_searches_.contains(search) && !reach_.admits_search(search);
}

Result<ParameterSets> Generators::run(const Json& entry, const std::string& path) {
  Json written = entry;
  for_each_generator(written,
                     [&](const std::string& kind, Json& each) { written_searches_.insert(search_of(kind, each)); });
  return std::move(TRY(run_entries(Variants(1, entry), path)).front());
}

Result<Generators::SetsByVariant> Generators::run_entries(const Variants& entries, const std::string& path) {
  if (entries.empty()) return SetsByVariant();
  TRY(workspace_.time_left());
  const std::string kind = generator_kinds(entries.front()).at(0);
  const std::string inner_path = path + "." + kind;
  Variants generators;
  for (const Json& entry : entries) generators.push_back(value_at(entry, {kind}));
  SetsByVariant made = TRY(kind == "matrix"  ? run_matrix(generators, inner_path)
                           : kind == "merge" ? run_merge(generators, inner_path)
                                             : run_simple(kind, generators, inner_path));
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto selector = TRY(read_selector(value_at(entries[i], {"selector"}), path + ".selector"));
    if (!selector.empty()) std::erase_if(made[i], [&](const Json& set) { return !selects(selector, flattened(set)); });
  }
  return made;
}

Result<Generators::SetsByVariant> Generators::run_children(const Variants& generators, std::size_t index,
                                                           const std::string& path) {
  Variants entries;
  for (const Json& generator : generators) entries.push_back(generator.at("generators").at(index));
  return run_entries(entries, fmt::format("{}.generators[{}]", path, index));
}

Result<Generators::SetsByVariant> Generators::run_simple(const std::string& kind, const Variants& generators,
                                                         const std::string& path) {
  Tally tally;
  SetsByVariant made;
  for (const Json& generator : generators) {
    TRY(workspace_.time_left());
    made.push_back(TRY(at_field(path, kind == "git"        ? run_git(generator, tally)
                                      : kind == "clusters" ? run_clusters(generator, tally)
                                                           : list_parameters(generator, templates_.is_go(), tally))));
  }
  if (takes_values(kind)) TRY(add_values(generators, made, path + ".values"));
  for (std::size_t i = 0; i < made.size(); ++i) {
    if (kind == "clusters" && true_at(generators[i], {"flatList"})) made[i] = ParameterSets(1, {{"clusters", made[i]}});
  }
  return made;
}

Result<GitGeneratorSettings> Generators::git_settings() {
  if (git_settings_) return *git_settings_;
  Json settings;
  if (context_.cluster) {
    auto found =
        context_.cluster->find({kube::resources::config_maps, context_.argocd_namespace, "argocd-cmd-params-cm"});
    if (!found && found.error().status != 403) return tl::make_unexpected(found.error());
    if (!found) warnings_.insert("you may not read argocd-cmd-params-cm, so git generators use Argo CD's defaults");
    settings = found.value_or(Json());
  }
  for (const Document& document : context_.generators.live) {
    if (kind_in(document.value()) == "ConfigMap") settings = document.value();
  }
  const auto is_on = [&](std::string_view key) { return lower_case(text_at(settings, {"data", key})) == "true"; };
  return git_settings_.emplace(
      GitGeneratorSettings{.new_globbing = is_on("applicationsetcontroller.enable.new.git.file.globbing"),
                           .hidden_directories = is_on("reposerver.include.hidden.directories")});
}

Result<ParameterSets> Generators::run_git(const Json& generator, Tally& tally) {
  const std::string url = text_at(generator, {"repoURL"});
  std::string revision = text_at(generator, {"revision"});
  if (redirect_) revision = TRY(redirect_(url, revision));
  revisions_read_.emplace(url, revision);
  if (revisions_read_.size() > generator_checkout_limit) {
    return fail("reads more repositories and revisions than the limit of {}", generator_checkout_limit);
  }
  TRY(reach_.admit(url));
  // A repository that the caller chose must not be fetched with the project's credentials.
  Reach anonymous(workspace_.options(), reach_.project(), {});
  anonymous.freeze();
  const auto find_at = [&](const std::string& at, Tally& counted) -> Result<ParameterSets> {
    const Json source = {{"repoURL", url}, {"targetRevision", at}};
    const Checkout checkout = TRY(check_out(workspace_, reach_.is_new(url) ? anonymous : reach_, source));
    return git_parameters(generator, checkout, TRY(git_settings()), templates_.is_go(), counted);
  };
  // A new search may still find what the change itself adds.
  if (Tally apart; is_new_search("git", generator) && !reach_.is_new(url)) {
    TRY(check_finds_nothing(find_at(text_at(generator, {"revision"}), apart)));
  }
  return find_at(revision, tally);
}

Result<ParameterSets> Generators::run_clusters(const Json& generator, Tally& tally) {
  if (!clusters_) clusters_ = TRY(registered_clusters(context_));
  if (clusters_->empty() && !context_.cluster) {
    if (!value_at(generator, {"selector"}).empty()) {
      return fail("--live holds no cluster Secret for the selector to choose from; add them");
    }
    warnings_.insert("--live holds no cluster Secret, so the cluster generator knows only in-cluster");
  }
  auto found = cluster_parameters(generator, *clusters_, templates_.is_go(), tally);
  if (is_new_search("clusters", generator)) TRY(check_finds_nothing(found));
  return found;
}

Result<void> Generators::add_values(const Variants& generators, SetsByVariant& made, const std::string& path) {
  std::vector<Filling> fillings;
  std::vector<Json*> targets;
  for (std::size_t i = 0; i < made.size(); ++i) {
    const Json& values = value_at(generators[i], {"values"});
    if (values.empty()) continue;
    for (Json& set : made[i]) {
      fillings.push_back({&values, &set});
      targets.push_back(&set);
    }
  }
  const auto filled = TRY(templates_.fill(fillings, path));
  for (std::size_t i = 0; i < filled.size(); ++i) {
    const auto values = text_map_at(filled[i], {});
    if (templates_.is_go()) {
      (*targets[i])["values"] = string_map(values);
    } else {
      for (const auto& [key, text] : values) (*targets[i])["values." + key] = text;
    }
  }
  return {};
}

// One entry for each parameter set in `firsts`. Its selector and its generators' `values` stay as they are written.
Result<Generators::Variants> Generators::fill_second_children(const Variants& generators, const SetsByVariant& firsts,
                                                              const std::string& path) {
  // Variants differ only in what was filled, so they all have the same `values`.
  std::vector<Json> held_values;
  Variants written;
  for (const Json& generator : generators) {
    written.push_back(generator.at("generators").at(1));
    written.back().erase("selector");
    held_values.clear();
    for_each_generator(written.back(), [&](const std::string& kind, Json& child) {
      if (takes_values(kind)) held_values.push_back(std::exchange(child["values"], nullptr));
    });
  }
  const Json nothing = Json::object();
  std::vector<Filling> fillings;
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    for (const Json& first : firsts[i]) fillings.push_back({first.empty() ? &nothing : &written[i], &first});
  }
  Variants entries = TRY(templates_.fill(fillings, path));
  Tally tally;
  auto entry = entries.begin();
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    for (const Json& first : firsts[i]) {
      if (first.empty()) *entry = written[i];
      (*entry)["selector"] = value_at(generators[i].at("generators").at(1), {"selector"});
      std::size_t next = 0;
      for_each_generator(*entry, [&](const std::string& kind, Json& child) {
        if (takes_values(kind) && next < held_values.size()) child["values"] = held_values[next++];
      });
      TRY(at_field(path, tally.add(*entry++)));
    }
  }
  return entries;
}

Result<Generators::SetsByVariant> Generators::run_matrix(const Variants& generators, const std::string& path) {
  const SetsByVariant firsts = TRY(run_children(generators, 0, path));
  const std::string second_path = path + ".generators[1]";
  // Most second children hold no template, and so run once.
  Variants distinct;
  std::map<std::string, std::size_t> index_by_text;
  std::vector<std::size_t> second_of;
  for (Json& entry : TRY(fill_second_children(generators, firsts, second_path))) {
    const auto [known, is_new] = index_by_text.emplace(to_text(entry), distinct.size());
    if (is_new) distinct.push_back(std::move(entry));
    second_of.push_back(known->second);
  }
  const SetsByVariant seconds = TRY(run_entries(distinct, second_path));

  Tally product;
  auto next = second_of.begin();
  for (const ParameterSets& sets : firsts) {
    for (const Json& first : sets) {
      const std::size_t weight = weight_of(first);
      for (const Json& second : seconds[*next++]) TRY(at_field(path, product.add(1, weight + weight_of(second))));
    }
  }
  SetsByVariant made;
  next = second_of.begin();
  for (const ParameterSets& sets : firsts) {
    made.emplace_back();
    for (const Json& first : sets) {
      for (const Json& second : seconds[*next++]) {
        made.back().push_back(TRY(at_field(path, matrix_pair(first, second, templates_.is_go()))));
      }
    }
  }
  return made;
}

Result<Generators::SetsByVariant> Generators::run_merge(const Variants& generators, const std::string& path) {
  SetsByVariant made = TRY(run_children(generators, 0, path));
  std::vector<std::map<std::string, Json*>> bases;
  for (std::size_t i = 0; i < made.size(); ++i)
    bases.push_back(TRY(at_field(path, by_merge_key(made[i], generators[i], 0))));
  Tally added;
  for (std::size_t child = 1; child < generators.front().at("generators").size(); ++child) {
    SetsByVariant overrides = TRY(run_children(generators, child, path));
    for (std::size_t i = 0; i < made.size(); ++i) {
      for (const auto& [key, winner] : TRY(at_field(path, by_merge_key(overrides[i], generators[i], child)))) {
        const auto base = bases[i].find(key);
        if (base == bases[i].end()) continue;
        TRY(at_field(path, added.add(0, weight_of(*winner))));
        if (templates_.is_go()) {
          TRY(at_field(path, override_parameters(*base->second, *winner)));
        } else {
          base->second->update(*winner);
        }
      }
    }
  }
  return made;
}

}  // namespace projectgate::diff
