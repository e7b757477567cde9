#pragma once

#include <simdjson.h>

#include <bit>

#include "base/json/json_view.h"

// The simdjson value behind a JsonView, for the files that implement it.
namespace projectgate {

using Element = simdjson::dom::element;
using ElementType = simdjson::dom::element_type;

struct JsonViewAccess {
  static JsonView make(std::shared_ptr<const void> document, Element element) {
    JsonView view;
    view.document_ = std::move(document);
    view.element_ = std::bit_cast<decltype(view.element_)>(element);
    return view;
  }
  static Element element(const JsonView& view) { return std::bit_cast<Element>(view.element_); }
  static ElementType type(const JsonView& view) {
    return view.document_ ? element(view).type() : ElementType::NULL_VALUE;
  }
};

inline simdjson::dom::object as_object(Element element) {
  return element.get_object().value_unsafe();
}

inline simdjson::dom::array as_array(Element element) {
  return element.get_array().value_unsafe();
}

}  // namespace projectgate
