#include "base/shared_map.h"

#include <doctest/doctest.h>

#include <map>
#include <random>
#include <tuple>

namespace projectgate::shared_map_test {

using Map = SharedMap<int, int>;
using Model = std::map<int, int>;
using Changes = std::vector<std::tuple<int, int, int>>;  // a key, and its two values or -1

// Enough for three levels of nodes.
constexpr int keys = 8000;

bool agrees(const Map& map, const Model& model) {
  const auto same = [](const Map::Item& item, const auto& pair) {
    return item.key == pair.first && item.value == pair.second;
  };
  if (map.size() != model.size() || !std::equal(map.begin(), map.end(), model.begin(), model.end(), same)) return false;
  for (int key = -1; key <= keys; key += 7) {
    const auto found = map.lower_bound(key);
    const auto expected = model.lower_bound(key);
    if (expected == model.end() ? found != map.end() : found == map.end() || !same(*found, *expected)) return false;
    if ((map.find(key) != nullptr) != model.contains(key)) return false;
  }
  return true;
}

Changes changes_between(const Model& before, const Model& after) {
  Changes changes;
  for (int key = 0; key < keys; ++key) {
    const int was = before.contains(key) ? before.at(key) : -1;
    const int is = after.contains(key) ? after.at(key) : -1;
    if (was != is) changes.emplace_back(key, was, is);
  }
  return changes;
}

TEST_CASE("a shared map agrees with a plain one, tells what has changed, and leaves its copies alone") {
  std::mt19937 random(3);
  const auto any_key = [&] { return static_cast<int>(random() % keys); };
  Map map;
  Model model;
  std::vector<std::pair<Map, Model>> versions(1);
  const auto put = [&](int key) { map.put(key, model[key] = any_key()); };
  const auto erase = [&](int key) {
    map.erase(key);
    model.erase(key);
  };
  const auto keep_version = [&] { versions.emplace_back(map, model); };

  for (int key = 0; key < keys; key += 2) put(key);
  keep_version();
  for (const int steps : {1, 1, 10, 6000, 1, 100}) {
    for (int step = 0; step < steps; ++step) random() % 4 == 0 ? erase(any_key()) : put(any_key());
    keep_version();
  }
  for (const auto& [first, end] : {std::pair(2000, 6000), std::pair(0, 500), std::pair(0, keys)}) {
    for (int key = first; key < end; ++key) erase(key);
    keep_version();
    for (int step = 0; step < 300; ++step) put(any_key());
    keep_version();
  }

  for (std::size_t i = 1; i < versions.size(); ++i) {
    CAPTURE(i);
    CHECK(agrees(versions[i].first, versions[i].second));
    Changes told;
    versions[i].first.for_each_change_since(versions[i - 1].first, [&](int key, const int* was, const int* is) {
      told.emplace_back(key, was != nullptr ? *was : -1, is != nullptr ? *is : -1);
    });
    CHECK((told == changes_between(versions[i - 1].second, versions[i].second)));
  }
}

}  // namespace projectgate::shared_map_test
