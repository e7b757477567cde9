#include "lint/infer/jq_value.h"

#include <algorithm>
#include <cctype>

namespace projectgate::lint {
namespace {

// Enough for the checks, and a bound on what a rule that doubles its values at each step can cost.
constexpr std::size_t most_texts = 32;

void add_shape(JqValue& value, const Schema* shape) {
  if (std::find(value.shapes.begin(), value.shapes.end(), shape) == value.shapes.end()) value.shapes.push_back(shape);
}

void add_text(JqValue& value, std::string_view text) {
  if (value.texts.size() < most_texts) value.texts.emplace_back(text);
}

bool is_word_character(char c) {
  return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

// A subscript may follow a field, a variable or a bracket, but a helper needs a pipe.
std::string subscriptable(std::string_view path) {
  const auto last_step = path.substr(path.rfind('|') == std::string_view::npos ? 0 : path.rfind('|') + 2);
  const bool is_helper = std::all_of(last_step.begin(), last_step.end(), is_word_character);
  return std::string(path) + (is_helper ? " | ." : "");
}

JqValue part_of(const JqValue& whole) {
  return {.shapes = {}, .parent = std::make_shared<const JqValue>(whole)};
}

const Schema* field_shape(const Schema& shape, std::string_view name) {
  if (shape.type == Schema::Type::any) return &shape;
  if (shape.type != Schema::Type::object) return nullptr;
  const auto field = shape.fields.find(name);
  return field == shape.fields.end() ? shape.element : field->second.schema;
}

}  // namespace

bool JqValue::is(Schema::Type type) const {
  return may_be(type) && std::all_of(shapes.begin(), shapes.end(), [&](const Schema* shape) {
           return shape->type == type || shape->type == Schema::Type::null;
         });
}

bool JqValue::may_be(Schema::Type type) const {
  return std::any_of(shapes.begin(), shapes.end(), [&](const Schema* shape) { return shape->type == type; });
}

std::string JqValue::quoted() const {
  return path.empty() ? "the value" : "`" + path + "`";
}

JqValue value_of_type(Schema::Type type) {
  return {.shapes = {&plain_schema(type)}};
}

JqValue array_of(JqValue element) {
  JqValue array = value_of_type(Schema::Type::array);
  array.element = std::make_shared<const JqValue>(one_of(std::move(element)));
  return array;
}

JqValue no_value() {
  return {.shapes = {}};
}

JqValue either(const JqValue& one, const JqValue& other) {
  // `(.spec.volumes // [])` still goes by its path; a choice between two paths has none.
  JqValue value = one.shapes.empty() || (one.path.empty() && !other.path.empty()) ? other : one;
  if (!one.path.empty() && !other.path.empty() && one.path != other.path) value = no_value();
  value.texts.clear();
  for (const JqValue* side : {&one, &other}) {
    for (const Schema* shape : side->shapes) add_shape(value, shape);
    for (const auto& text : side->texts) add_text(value, text);
  }
  if (one.element || other.element) {
    value.element = std::make_shared<const JqValue>(either(element_of(one), element_of(other)));
  }
  value.optional = one.optional || other.optional;
  value.several = one.several || other.several;
  value.filtered = one.filtered || other.filtered;
  return value;
}

JqValue for_each_of(const JqValue& source, JqValue value) {
  value.several |= source.several;
  value.filtered |= source.filtered;
  return value;
}

JqValue one_of(JqValue value) {
  value.several = false;
  value.filtered = false;
  return value;
}

bool lacks_field(const JqValue& value, std::string_view name) {
  const auto is_value = [](const Schema* shape) { return shape->type != Schema::Type::null; };
  const auto has_field = [&](const Schema* shape) { return field_shape(*shape, name) != nullptr; };
  return std::any_of(value.shapes.begin(), value.shapes.end(), is_value) &&
         std::none_of(value.shapes.begin(), value.shapes.end(), has_field);
}

JqValue field_of(const JqValue& value, std::string_view name) {
  JqValue field = part_of(value);
  field.name = name;
  if (!value.path.empty()) field.path = path_to_field(value.path, name);
  for (const Schema* shape : value.shapes) {
    const Schema* found = field_shape(*shape, name);
    if (found == nullptr) continue;
    add_shape(field, found);
    const auto declared = shape->fields.find(name);
    field.optional |= declared == shape->fields.end() ? found->type != Schema::Type::any : declared->second.optional;
  }
  if (field.shapes.empty()) field.shapes = JqValue{}.shapes;
  field.constant = value.constant[name];
  if (field.constant.is_string()) add_text(field, field.constant.text());
  return field;
}

JqValue element_of(const JqValue& value, std::string_view subscript) {
  if (value.element) return *value.element;
  if (value.shapes.empty()) return no_value();
  JqValue element = part_of(value);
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
  return element;
}

std::string path_to_field(std::string_view path, std::string_view name) {
  const std::string stem = subscriptable(path);
  const bool is_bare = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                       std::all_of(name.begin(), name.end(), is_word_character);
  if (!is_bare) return fmt::format("{}[{}]", stem, json_quoted(name));
  return fmt::format("{}{}{}", stem, stem.ends_with('.') ? "" : ".", name);
}

}  // namespace projectgate::lint
