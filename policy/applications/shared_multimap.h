#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace projectgate {

// Values by hash. Copies share their shards, and a change copies only the shard that it touches.
template <typename Value>
class SharedMultimap {
 public:
  struct Item {
    std::uint64_t hash;
    Value value;
  };

  std::span<const Item> find(std::uint64_t hash) const {
    const auto& shard = shards_[hash % shard_count];
    if (!shard) return {};
    const auto [first, last] = std::equal_range(shard->begin(), shard->end(), Item{hash, {}}, by_hash);
    return {first, last};
  }

  void insert(std::uint64_t hash, Value value) {
    Item item{hash, std::move(value)};
    Shard& shard = own_shard(hash);
    shard.insert(std::upper_bound(shard.begin(), shard.end(), item, by_hash), std::move(item));
  }

  // Removes one item that has this hash and value.
  void erase(std::uint64_t hash, const Value& value) {
    Shard& shard = own_shard(hash);
    const auto [first, last] = std::equal_range(shard.begin(), shard.end(), Item{hash, {}}, by_hash);
    const auto found = std::find_if(first, last, [&](const Item& item) { return item.value == value; });
    if (found != last) shard.erase(found);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const auto& shard : shards_) {
      if (!shard) continue;
      for (const Item& item : *shard) visit(item.value);
    }
  }

 private:
  using Shard = std::vector<Item>;
  static constexpr std::size_t shard_count = 512;

  static bool by_hash(const Item& left, const Item& right) { return left.hash < right.hash; }

  Shard& own_shard(std::uint64_t hash) {
    auto& shard = shards_[hash % shard_count];
    auto copy = std::make_shared<Shard>();
    if (shard) {
      copy->reserve(shard->size() + 1);
      copy->assign(shard->begin(), shard->end());
    }
    shard = copy;
    return *copy;
  }

  std::array<std::shared_ptr<const Shard>, shard_count> shards_;
};

}  // namespace projectgate
