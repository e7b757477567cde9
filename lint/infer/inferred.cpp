#include "lint/infer/inferred.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace projectgate::lint {
namespace {

// Enough for the checks, and a bound on what a rule that doubles its values at each step can cost.
constexpr std::size_t most_texts = 32;
// Each step copies them. Of a longer list, nothing is known.
constexpr std::size_t most_samples = 256;

void add_shape(Inferred& value, const Schema* shape) {
  if (!contains(value.shapes, shape)) value.shapes.push_back(shape);
}

void add_text(Inferred& value, std::string_view text) {
  if (value.texts.size() < most_texts) value.texts.emplace_back(text);
}

bool is_word_character(char c) {
  return c == '_' || is_alphanumeric(c);
}

// A subscript may follow a field, a variable or a bracket, but a helper needs a pipe.
std::string subscriptable(std::string_view path) {
  const auto last_step = path.substr(path.rfind('|') == std::string_view::npos ? 0 : path.rfind('|') + 2);
  const bool is_helper = std::ranges::all_of(last_step, is_word_character);
  return std::string(path) + (is_helper ? " | ." : "");
}

Inferred part_of(const Inferred& whole) {
  return {.shapes = {}, .parent = std::make_shared<const Inferred>(whole)};
}

const Schema* field_shape(const Schema& shape, std::string_view name) {
  if (shape.type == Schema::Type::any) return &shape;
  if (shape.type != Schema::Type::object) return nullptr;
  const auto field = shape.fields.find(name);
  return field == shape.fields.end() ? shape.element : field->second.schema;
}

// Kubernetes' schemas do not call these required.
bool is_always_there(const Inferred& owner, std::string_view name) {
  return name == "spec" || name == "metadata" || name == "template" || name == "jobTemplate" ||
         (owner.path == "." && (name == "kind" || name == "apiVersion")) ||
         (owner.path == ".metadata" && (name == "name" || name == "namespace"));
}

// Each part of `$params` that the value may be.
std::vector<JsonView> params_in(const Inferred& value) {
  return value.constant.is_null() ? value.samples : std::vector{value.constant};
}

void add_sample(Inferred& value, const JsonView& sample) {
  if (!sample.is_null()) value.samples.push_back(sample);
}

}  // namespace

bool Inferred::is(Schema::Type type) const {
  return may_be(type) && std::ranges::all_of(shapes, [&](const Schema* shape) {
           return shape->type == type || shape->type == Schema::Type::null;
         });
}

bool Inferred::may_be(Schema::Type type) const {
  return std::ranges::count(shapes, type, &Schema::type) > 0;
}

std::string Inferred::quoted() const {
  return path.empty() ? "the value" : "`" + path + "`";
}

Inferred value_of_type(Schema::Type type) {
  return {.shapes = {&plain_schema(type)}};
}

Inferred array_of(Inferred element) {
  Inferred array = value_of_type(Schema::Type::array);
  array.element = std::make_shared<const Inferred>(one_of(std::move(element)));
  return array;
}

Inferred no_value() {
  return {.shapes = {}};
}

Inferred either(const Inferred& one, const Inferred& other) {
  // `(.spec.volumes // [])` still goes by its path; a choice between two paths has none.
  Inferred value = one.shapes.empty() || (one.path.empty() && !other.path.empty()) ? other : one;
  if (!one.path.empty() && !other.path.empty() && one.path != other.path) value = no_value();
  value.texts.clear();
  for (const Inferred* side : {&one, &other}) {
    for (const Schema* shape : side->shapes) add_shape(value, shape);
    for (const auto& text : side->texts) add_text(value, text);
  }
  if (one.element || other.element) {
    value.element = std::make_shared<const Inferred>(either(element_of(one), element_of(other)));
  }
  value.optional = one.optional || other.optional;
  value.may_be_absent = one.may_be_absent || other.may_be_absent;
  value.several = one.several || other.several;
  value.filtered = one.filtered || other.filtered;
  return value;
}

Inferred for_each_of(const Inferred& source, Inferred value) {
  value.several |= source.several;
  value.filtered |= source.filtered;
  return value;
}

Inferred one_of(Inferred value) {
  value.several = false;
  value.filtered = false;
  return value;
}

bool lacks_field(const Inferred& value, std::string_view name) {
  const auto is_value = [](const Schema* shape) { return shape->type != Schema::Type::null; };
  const auto has_field = [&](const Schema* shape) { return field_shape(*shape, name) != nullptr; };
  return std::ranges::any_of(value.shapes, is_value) && std::ranges::none_of(value.shapes, has_field);
}

bool param_lacks_field(const Inferred& value, std::string_view name) {
  const std::vector<JsonView> params = params_in(value);
  return !params.empty() && std::ranges::all_of(params, [&](const JsonView& param) { return param[name].is_null(); });
}

bool declares(const Inferred& value, std::string_view name) {
  return std::ranges::any_of(value.shapes, [&](const Schema* shape) { return shape->fields.contains(name); }) ||
         std::ranges::any_of(params_in(value), [&](const JsonView& param) { return !param[name].is_null(); });
}

Inferred field_of(const Inferred& value, std::string_view name) {
  Inferred field = part_of(value);
  field.name = name;
  if (!value.path.empty()) field.path = path_to_field(value.path, name);
  for (const Schema* shape : value.shapes) {
    const Schema* found = field_shape(*shape, name);
    if (found == nullptr) continue;
    add_shape(field, found);
    const auto declared = shape->fields.find(name);
    field.optional |= declared == shape->fields.end() ? found->type != Schema::Type::any : declared->second.optional;
  }
  if (field.shapes.empty()) field.shapes = Inferred{}.shapes;
  field.may_be_absent = value.may_be_absent || (field.optional && !is_always_there(value, name));
  field.constant = value.constant[name];
  if (field.constant.is_string()) add_text(field, field.constant.text());
  for (const JsonView& sample : value.samples) add_sample(field, sample[name]);
  return field;
}

Inferred element_of(const Inferred& value, std::string_view subscript) {
  if (value.element) return *value.element;
  if (value.shapes.empty()) return no_value();
  Inferred element = part_of(value);
  element.name = value.name;
  if (!value.path.empty() && !subscript.empty()) element.path = subscriptable(value.path).append(subscript);
  for (const Schema* shape : value.shapes) {
    if (shape->type == Schema::Type::null) continue;
    const bool is_uniform = shape->element != nullptr && shape->fields.empty();
    add_shape(element, is_uniform ? shape->element : &plain_schema(Schema::Type::any));
  }
  for (const auto& item : value.constant.items()) {
    if (item.is_string()) add_text(element, item.text());
  }
  for (const JsonView& param : params_in(value)) {
    for (const JsonView& item : param.items()) add_sample(element, item);
    for (const auto& [name, member] : param.members()) add_sample(element, member);
  }
  if (element.samples.size() > most_samples) element.samples.clear();
  return element;
}

std::string path_to_field(std::string_view path, std::string_view name) {
  const std::string stem = subscriptable(path);
  const bool is_bare = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                       std::ranges::all_of(name, is_word_character);
  if (!is_bare) return fmt::format("{}[{}]", stem, json_quoted(name));
  return fmt::format("{}{}{}", stem, stem.ends_with('.') ? "" : ".", name);
}

}  // namespace projectgate::lint
