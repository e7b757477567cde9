// JsonView::pack(): the selected fields of a value, in the layout of base/json/packed.h.
#include <algorithm>

#include "base/json/json_element.h"

namespace projectgate {
namespace {

// Where in an object the packer stands, as far as finding metadata.managedFields needs.
enum class Place { root, metadata, elsewhere };

class Packer {
 public:
  Packer(PackedWriter& out, std::vector<const FieldSelection*> selections)
      : out_(out), selections_(std::move(selections)) {}

  void pack(Element root) { pack(root, Place::root, {0, selections_.size()}); }

 private:
  // Those of selections_ that apply to one value.
  struct Range {
    std::size_t begin;
    std::size_t end;
  };
  static constexpr Range everything = {1, 0};
  // Past this many, choosing would cost more than it saves.
  static constexpr std::size_t most_selections = 64;

  bool takes_whole(Range range) const {
    if (range.begin > range.end || range.end - range.begin > most_selections) return true;
    return std::any_of(selections_.begin() + static_cast<std::ptrdiff_t>(range.begin),
                       selections_.begin() + static_cast<std::ptrdiff_t>(range.end),
                       [](const FieldSelection* selection) { return selection->whole; });
  }

  // For the member `key` or, without one, for an item. Valid until the next call for the same parent.
  Range below(Range parent, std::optional<std::string_view> key) {
    selections_.resize(parent.end);
    for (std::size_t i = parent.begin; i < parent.end; ++i) {
      const FieldSelection& selection = *selections_[i];
      if (selection.each) selections_.push_back(selection.each.get());
      const auto named = key ? selection.members.find(*key) : selection.members.end();
      if (named != selection.members.end()) selections_.push_back(named->second.get());
    }
    return {parent.end, selections_.size()};
  }

  void pack_members(simdjson::dom::object object, Place place, Range range) {
    const bool whole = takes_whole(range);
    const std::size_t count_at = out_.reserve_count();
    std::uint32_t count = 0;
    for (const auto [key, value] : object) {
      const Range inner = whole ? everything : below(range, key);
      if (inner.begin == inner.end || (place == Place::metadata && key == "managedFields")) continue;
      out_.put_text(key);
      pack(value, place == Place::root && key == "metadata" ? Place::metadata : Place::elsewhere, inner);
      ++count;
    }
    out_.set_count(count_at, count);
  }

  void pack_items(simdjson::dom::array array, Range range) {
    const Range inner = takes_whole(range) ? everything : below(range, std::nullopt);
    const std::size_t count_at = out_.reserve_count();
    if (inner.begin == inner.end) return;
    std::uint32_t count = 0;
    for (const Element item : array) {
      pack(item, Place::elsewhere, inner);
      ++count;
    }
    out_.set_count(count_at, count);
  }

  void pack(Element element, Place place, Range range) {
    switch (element.type()) {
      case ElementType::OBJECT:
        out_.put(PackedTag::object);
        return pack_members(as_object(element), place, range);
      case ElementType::ARRAY:
        out_.put(PackedTag::array);
        return pack_items(as_array(element), range);
      case ElementType::STRING:
        out_.put(PackedTag::string);
        return out_.put_text(element.get_string().value_unsafe());
      case ElementType::BOOL:
        return out_.put(element.get_bool().value_unsafe() ? PackedTag::yes : PackedTag::no);
      case ElementType::NULL_VALUE:
        return out_.put(PackedTag::null);
      default:
        out_.put(PackedTag::number);
        return out_.put(element.get_double().value_unsafe());
    }
  }

  PackedWriter& out_;
  std::vector<const FieldSelection*> selections_;  // a stack
};

void append_as_text(PackedReader& in, std::string& out) {
  switch (const auto tag = in.take<PackedTag>()) {
    case PackedTag::array:
    case PackedTag::object: {
      const bool is_object = tag == PackedTag::object;
      out += is_object ? '{' : '[';
      for (std::uint32_t left = in.take_count(); left > 0; --left) {
        if (is_object) out += json_quoted(in.take_text()) + ':';
        append_as_text(in, out);
        if (left > 1) out += ',';
      }
      out += is_object ? '}' : ']';
      return;
    }
    case PackedTag::string:
      out += json_quoted(in.take_text());
      return;
    case PackedTag::number:
      out += fmt::format("{}", in.take<double>());
      return;
    default:
      out += tag == PackedTag::null ? "null" : tag == PackedTag::yes ? "true" : "false";
  }
}

}  // namespace

std::string JsonView::to_text(std::vector<const FieldSelection*> selections) const {
  PackedWriter packed;
  pack(packed, std::move(selections));
  PackedReader in(packed.bytes());
  std::string text;
  append_as_text(in, text);
  return text;
}

void JsonView::pack(PackedWriter& out) const {
  static const FieldSelection all = {.whole = true};
  pack(out, {&all});
}

void JsonView::pack(PackedWriter& out, std::vector<const FieldSelection*> selections) const {
  if (is_null()) return out.put(PackedTag::null);
  Packer(out, std::move(selections)).pack(JsonViewAccess::element(*this));
}

}  // namespace projectgate
