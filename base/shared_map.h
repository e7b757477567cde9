#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace projectgate {

// An ordered map whose copies are independent, yet cost next to nothing: they share the nodes of a B+ tree, and a
// change copies only the shared nodes on its path. Many threads may read and copy one map while none changes it. A
// change invalidates that map's iterators, and the pointers that find() gave.
template <typename Key, typename Value>
class SharedMap {
  struct Node;

 public:
  struct Item {
    Key key;
    [[no_unique_address]] Value value;
  };

  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Item;
    using reference = const Item&;
    using pointer = const Item*;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    const Item& operator*() const { return leaf_->items[index_]; }
    const Item* operator->() const { return &**this; }
    Iterator& operator++() {
      if (++index_ == leaf_->items.size()) skip_leaf();
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return leaf_ == other.leaf_ && index_ == other.index_; }

   private:
    friend SharedMap;
    Iterator(const Node* root, const Node* leaf, std::size_t index) : root_(root), leaf_(leaf), index_(index) {}

    void skip_leaf() {
      const Key& last = leaf_->items.back().key;
      *this = first_past(root_, [&](const Key& key) { return key <= last; });
    }

    const Node* root_ = nullptr;
    const Node* leaf_ = nullptr;  // null at the end
    std::size_t index_ = 0;
  };

  SharedMap() = default;
  SharedMap(const SharedMap& other) : root_(other.root_), size_(other.size_) { other.owner_ = nobody; }
  SharedMap(SharedMap&& other) noexcept { swap(other); }
  SharedMap& operator=(SharedMap other) noexcept {
    swap(other);
    return *this;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Iterator begin() const {
    return first_past(root_.get(), [](const Key&) { return false; });
  }
  Iterator end() const { return {}; }
  Iterator lower_bound(const auto& wanted) const {
    return first_past(root_.get(), [&](const Key& key) { return key < wanted; });
  }
  // Null if there is none.
  const Value* find(const auto& wanted) const {
    const Iterator found = lower_bound(wanted);
    return found != end() && found->key == wanted ? &found->value : nullptr;
  }

  // Adds or replaces. Keys that come in rising order fill their nodes.
  void put(Key key, Value value) {
    if (!root_) root_ = new_node();
    std::optional<Split> split = put_below(root_, {std::move(key), std::move(value)}, true);
    if (!split) return;
    auto root = new_node();
    root->bounds.push_back(std::move(split->bound));
    root->children = {std::move(root_), std::move(split->right)};
    root_ = std::move(root);
  }

  void erase(const Key& key) {
    if (find(key) == nullptr) return;
    if (erase_below(root_, key)) root_.reset();
    --size_;
  }

  // Calls `visit(key, value before, value here)` for each key whose values differ, in order. An absent value is null.
  // It passes over the leaves that both maps share.
  void for_each_change_since(const SharedMap& before, const auto& visit) const {
    Iterator was = before.begin();
    for (Iterator is = begin(); was != end() || is != end();) {
      if (was == is) {
        was.skip_leaf();
        is.skip_leaf();
        continue;
      }
      const bool has_old = was != end() && (is == end() || was->key <= is->key);
      const bool has_new = is != end() && (was == end() || is->key <= was->key);
      if (!has_old || !has_new || was->value != is->value) {
        visit(has_new ? is->key : was->key, has_old ? &was->value : nullptr, has_new ? &is->value : nullptr);
      }
      if (has_old) ++was;
      if (has_new) ++is;
    }
  }

 private:
  static constexpr std::size_t width = 64;
  static constexpr std::uint64_t nobody = 0;

  // A leaf has items, and any other node has children. None is empty. Sparse nodes are not merged.
  struct Node {
    std::uint64_t owner = nobody;
    std::vector<Item> items;
    std::vector<std::shared_ptr<Node>> children;
    std::vector<Key> bounds;  // the keys of children[i] < bounds[i] <= those of children[i + 1]

    std::size_t child_for(const Key& key) const {
      return std::upper_bound(bounds.begin(), bounds.end(), key) - bounds.begin();
    }
    auto place_for(const Key& key) {
      return std::partition_point(items.begin(), items.end(), [&](const Item& item) { return item.key < key; });
    }
  };
  struct Split {
    Key bound;
    std::shared_ptr<Node> right;
  };

  // The first item for whose key `is_before` is false.
  static Iterator first_past(const Node* root, const auto& is_before) {
    if (root == nullptr) return {};
    const Node* node = root;
    const Node* next = nullptr;  // the subtree that follows `node`
    while (!node->children.empty()) {
      const std::size_t child =
          std::partition_point(node->bounds.begin(), node->bounds.end(), is_before) - node->bounds.begin();
      if (child + 1 < node->children.size()) next = node->children[child + 1].get();
      node = node->children[child].get();
    }
    const auto found = std::partition_point(node->items.begin(), node->items.end(),
                                            [&](const Item& item) { return is_before(item.key); });
    if (found != node->items.end()) return {root, node, static_cast<std::size_t>(found - node->items.begin())};
    while (next != nullptr && !next->children.empty()) next = next->children.front().get();
    return {root, next, 0};
  }

  template <typename Element>
  static std::vector<Element> cut_off(std::vector<Element>& elements, std::size_t kept) {
    const auto cut = elements.begin() + static_cast<std::ptrdiff_t>(kept);
    std::vector<Element> rest(std::make_move_iterator(cut), std::make_move_iterator(elements.end()));
    elements.erase(cut, elements.end());
    return rest;
  }

  std::optional<Split> put_below(std::shared_ptr<Node>& place, Item&& item, bool is_rightmost) {
    Node& node = own(place);
    if (node.children.empty()) return put_in_leaf(node, std::move(item), is_rightmost);
    const std::size_t child = node.child_for(item.key);
    std::optional<Split> below =
        put_below(node.children[child], std::move(item), is_rightmost && child == node.bounds.size());
    if (!below) return std::nullopt;
    node.bounds.insert(node.bounds.begin() + child, std::move(below->bound));
    node.children.insert(node.children.begin() + child + 1, std::move(below->right));
    if (node.children.size() <= width) return std::nullopt;

    Split split{node.bounds[width / 2 - 1], new_node()};
    split.right->children = cut_off(node.children, width / 2);
    split.right->bounds = cut_off(node.bounds, width / 2);
    node.bounds.pop_back();
    return split;
  }

  std::optional<Split> put_in_leaf(Node& leaf, Item&& item, bool is_rightmost) {
    // A vector that doubled would leave up to half of a large map unused.
    if (leaf.items.size() == leaf.items.capacity()) leaf.items.reserve(std::min(leaf.items.size() + 16, width + 1));
    const auto at = leaf.place_for(item.key);
    if (at != leaf.items.end() && at->key == item.key) {
      *at = std::move(item);
      return std::nullopt;
    }
    const bool is_appended = is_rightmost && at == leaf.items.end();
    leaf.items.insert(at, std::move(item));
    ++size_;
    if (leaf.items.size() <= width) return std::nullopt;

    auto right = new_node();
    right->items = cut_off(leaf.items, is_appended ? width : width / 2);
    if (!is_appended) leaf.items.shrink_to_fit();
    return Split{right->items.front().key, right};
  }

  // `key` is there. True if that leaves the node empty.
  bool erase_below(std::shared_ptr<Node>& place, const Key& key) {
    Node& node = own(place);
    if (node.children.empty()) {
      node.items.erase(node.place_for(key));
      return node.items.empty();
    }
    const std::size_t child = node.child_for(key);
    if (!erase_below(node.children[child], key)) return false;
    node.children.erase(node.children.begin() + child);
    if (!node.bounds.empty()) node.bounds.erase(node.bounds.begin() + (child == 0 ? 0 : child - 1));
    return node.children.empty();
  }

  std::uint64_t owner() {
    static std::atomic<std::uint64_t> last = nobody;
    if (owner_ == nobody) owner_ = ++last;
    return owner_;
  }

  std::shared_ptr<Node> new_node(Node content = Node()) {
    content.owner = owner();
    return std::make_shared<Node>(std::move(content));
  }

  Node& own(std::shared_ptr<Node>& place) {
    if (place->owner != owner()) place = new_node(*place);
    return *place;
  }

  void swap(SharedMap& other) noexcept {
    root_.swap(other.root_);
    std::swap(size_, other.size_);
    owner_ = other.owner_.exchange(owner_);
  }

  std::shared_ptr<Node> root_;
  std::size_t size_ = 0;
  // Marks the nodes that this map has made since it was last copied. No other map has those, so they change in place.
  mutable std::atomic<std::uint64_t> owner_ = nobody;
};

// What the values of a SharedMap point to, as a range. It must not outlive the map.
template <typename Key, typename Pointee>
class Pointees {
 public:
  using Map = SharedMap<Key, std::shared_ptr<const Pointee>>;

  struct Iterator {
    using iterator_category = std::forward_iterator_tag;
    using value_type = Pointee;
    using reference = const Pointee&;
    using pointer = const Pointee*;
    using difference_type = std::ptrdiff_t;

    const Pointee& operator*() const { return *at->value; }
    const Pointee* operator->() const { return at->value.get(); }
    Iterator& operator++() {
      ++at;
      return *this;
    }
    Iterator operator++(int) { return {at++}; }
    bool operator==(const Iterator&) const = default;

    typename Map::Iterator at;
  };

  explicit Pointees(const Map& map) : map_(&map) {}

  Iterator begin() const { return {map_->begin()}; }
  Iterator end() const { return {}; }
  std::size_t size() const { return map_->size(); }
  bool empty() const { return map_->empty(); }

 private:
  const Map* map_;
};

}  // namespace projectgate
