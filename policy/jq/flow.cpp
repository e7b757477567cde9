#include "policy/jq/flow.h"

#include <algorithm>

namespace projectgate {
namespace {

constexpr std::size_t most_places = 32;
constexpr std::size_t deepest_place = 32;

template <typename Child>
JqFlow step_down(const JqFlow& from, Child child_of) {
  JqFlow below;
  for (FieldSelection* place : from.places) {
    place->whole = place->whole || place->depth == deepest_place;
    if (place->whole) continue;
    std::unique_ptr<FieldSelection>& child = child_of(*place);
    if (!child) child = std::make_unique<FieldSelection>(FieldSelection{.depth = place->depth + 1});
    below.places.push_back(child.get());
  }
  return below;
}

}  // namespace

JqFlow JqFlow::consume() const {
  for (FieldSelection* place : places) place->whole = true;
  return {};
}

JqFlow JqFlow::member(std::string_view key) const {
  return step_down(
      *this, [&](FieldSelection & place) -> auto& { return place.members[std::string(key)]; });
}

JqFlow JqFlow::each() const {
  return step_down(
      *this, [](FieldSelection & place) -> auto& { return place.each; });
}

JqFlow JqFlow::at(const JqFlow& index) const {
  if (index.text) return member(*index.text);
  if (index.is_number) return each();
  // An array as the index searches, and an object slices.
  return with(index).consume();
}

JqFlow JqFlow::with(const JqFlow& other) const {
  JqFlow both{places};
  for (FieldSelection* place : other.places) {
    if (std::find(places.begin(), places.end(), place) == places.end()) both.places.push_back(place);
  }
  return both.places.size() > most_places ? both.consume() : both;
}

}  // namespace projectgate
