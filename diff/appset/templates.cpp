#include "diff/appset/templates.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/appset/go_templates.h"
#include "diff/appset/parameters.h"

namespace projectgate::diff {
namespace {

using FillText = std::function<Result<std::string>(const std::string&)>;

Result<Json> with_texts_filled(const Json& value, const FillText& fill) {
  const auto filled = [&](const std::string& text) { return has_text(text, "{{") ? fill(text) : text; };
  if (value.is_string()) return Json(TRY(filled(value.get_ref<const std::string&>())));
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const Json& item : items_at(value, {})) result.push_back(TRY(with_texts_filled(item, fill)));
  for (const auto& [key, member] : members_of(value)) {
    if (member.is_null()) continue;
    Json filled_member = TRY(with_texts_filled(member, fill));
    result[TRY(filled(key))] = std::move(filled_member);
  }
  return result;
}

struct TemplateField {
  std::string text;
  std::string path;
};

// In the order in which with_texts_filled() asks for them.
void find_templates(const Json& value, const std::string& path, std::vector<TemplateField>& found) {
  if (value.is_string() && has_text(value.get_ref<const std::string&>(), "{{")) {
    found.push_back({value.get<std::string>(), path});
  }
  std::size_t index = 0;
  for (const Json& item : items_at(value, {})) find_templates(item, fmt::format("{}[{}]", path, index++), found);
  for (const auto& [key, member] : members_of(value)) {
    if (member.is_null()) continue;
    const std::string member_path = path + "." + shortened(key, 80);
    find_templates(member, member_path, found);
    if (has_text(key, "{{")) found.push_back({key, member_path});
  }
}

// The older style: a tag that names no string stays as it is written.
Result<std::string> fill_tags(const std::string& text, const Json& parameters, Tally& tally) {
  const auto has_tag = [](std::string_view line) { return line.find("}}", line.find("{{")) != std::string_view::npos; };
  if (std::ranges::none_of(split(text, '\n'), has_tag)) return text;
  std::string out;
  std::string_view rest = text;
  for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const auto close = rest.find("}}", open + 2);
    if (close == std::string_view::npos) return fail("a {{{{ is not closed; end it with }}}}");
    const auto name = trim(rest.substr(open + 2, close - open - 2));
    const Json& value = value_at(parameters, {name});
    if (value.is_string() && !name.empty()) {
      TRY(tally.add(0, value.get_ref<const std::string&>().size()));
      out.append(rest.substr(0, open)).append(value.get_ref<const std::string&>());
    } else {
      out += rest.substr(0, close + 2);
    }
    rest.remove_prefix(close + 2);
  }
  return out.append(rest);
}

}  // namespace

Result<Templates> Templates::of(const Json& spec, Workspace& workspace) {
  if (!true_at(spec, {"goTemplate"})) return Templates(workspace, false, MissingKey::invalid);
  MissingKey missing_key = MissingKey::invalid;
  for (const auto& option : texts_at(spec, {"goTemplateOptions"})) {
    if (option == "missingkey=error") {
      missing_key = MissingKey::error;
    } else if (option == "missingkey=zero") {
      missing_key = MissingKey::zero;
    } else if (option == "missingkey=invalid" || option == "missingkey=default") {
      missing_key = MissingKey::invalid;
    } else {
      return fail("spec.goTemplateOptions: {} is no option; use missingkey=error, zero, invalid or default",
                  json_quoted(shortened(option, 80)));
    }
  }
  return Templates(workspace, true, missing_key);
}

Result<std::vector<Json>> Templates::fill(std::span<const Filling> fillings, const std::string& path) {
  Tally tally;
  for (const Filling& filling : fillings) TRY(at_field(path, tally.add(*filling.value)));
  if (is_go_) return fill_go(fillings, path);
  std::vector<Json> filled;
  for (const Filling& filling : fillings) {
    const auto fill_text = [&](const std::string& text) { return fill_tags(text, *filling.parameters, tally); };
    filled.push_back(TRY(at_field(path, with_texts_filled(*filling.value, fill_text))));
  }
  return filled;
}

Result<std::vector<Json>> Templates::fill_go(std::span<const Filling> fillings, const std::string& path) {
  Rewriting rewriting = {missing_key_};
  std::map<std::string, std::size_t> index_by_text;
  std::map<const Json*, std::vector<std::size_t>> templates_by_value;
  std::vector<GoJob> jobs;
  for (const Filling& filling : fillings) {
    const auto [known, is_new_value] = templates_by_value.try_emplace(filling.value);
    std::vector<TemplateField> fields;
    if (is_new_value) find_templates(*filling.value, path, fields);
    for (const TemplateField& field : fields) {
      const auto [entry, is_new_text] = index_by_text.emplace(field.text, index_by_text.size());
      if (is_new_text) TRY(add_template(rewriting, field.text, field.path));
      known->second.push_back(entry->second);
    }
    if (!known->second.empty()) jobs.push_back({filling.parameters, known->second});
  }
  varying_functions_.merge(rewriting.varying_functions);

  std::vector<std::string> texts;
  if (!jobs.empty()) texts = TRY(run_go_templates(workspace_, rewriting, jobs));
  std::size_t next = 0;
  const auto next_text = [&](const std::string&) -> Result<std::string> { return std::move(texts.at(next++)); };
  std::vector<Json> filled;
  for (const Filling& filling : fillings) filled.push_back(TRY(with_texts_filled(*filling.value, next_text)));
  return filled;
}

}  // namespace projectgate::diff
