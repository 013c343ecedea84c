// Interning: equal things are one object, so that comparing them is comparing pointers.
#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace leakproof::lineage {

using Id = std::uint32_t;

template <class T, std::size_t Usual = 2>
using Few = boost::container::small_vector<T, Usual>;

/// Hashes numbers, pointers, ranges, tuples, and classes that list their members in `key()`.
struct Hash {
  template <class T>
  std::size_t operator()(const T& thing) const {
    std::size_t hash = 0;
    add(hash, thing);
    return hash ^ (hash >> 29);
  }

private:
  template <class T>
  static void add(std::size_t& hash, const T& thing) {
    if constexpr (requires { thing.key(); })
      add(hash, thing.key());
    else if constexpr (requires { thing.begin(); })
      for (const auto& each : thing) add(hash, each);
    else if constexpr (requires { std::tuple_size<T>::value; })
      std::apply([&](const auto&... parts) { (add(hash, parts), ...); }, thing);
    else
      hash = (hash + std::hash<T>()(thing) + 1) * 0x9e3779b97f4a7c15;
  }
};

template <class Key, class Result>
using Memo = std::unordered_map<Key, Result, Hash>;

/// Numbers things from 0, which is the default one. Two are the same when their keys are, and the
/// first to arrive is kept.
template <class T>
class Pool {
public:
  Pool() { add(T{}); }

  Id add(const T& thing) {
    if (things_.size() * 2 >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(Hash()(thing) >> 16);
    std::size_t at = hash & (slots_.size() - 1);
    for (; slots_[at].thing; at = (at + 1) & (slots_.size() - 1))
      if (slots_[at].hash == hash && isSame(*slots_[at].thing, thing)) return slots_[at].id;
    things_.push_back(thing);
    slots_[at] = {&things_.back(), hash, size() - 1};
    return slots_[at].id;
  }

  /// The one copy of the thing, or null for the default one.
  const T* find(const T& thing) {
    const Id id = add(thing);
    return id ? &things_[id] : nullptr;
  }

  T& operator[](Id id) { return things_[id]; }
  const T& operator[](Id id) const { return things_[id]; }
  Id size() const { return things_.size(); }

private:
  struct Slot {
    const T* thing = nullptr;
    std::uint32_t hash = 0;
    Id id = 0;
  };

  static bool isSame(const T& a, const T& b) {
    if constexpr (requires { a.key(); })
      return a.key() == b.key();
    else
      return a == b;
  }

  void grow() {
    std::vector<Slot> old(std::max<std::size_t>(64, slots_.size() * 4));
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (!slot.thing) continue;
      std::size_t at = slot.hash & (slots_.size() - 1);
      while (slots_[at].thing) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = slot;
    }
  }

  std::deque<T> things_;
  std::vector<Slot> slots_;
};

/// An interned, sorted set of numbers.
class Set {
public:
  using Items = Few<Id, 4>;

  Set() = default;
  explicit Set(const Items* items) : items_(items) {}

  const Id* begin() const { return items_ ? items_->data() : nullptr; }
  const Id* end() const { return begin() + size(); }
  std::size_t size() const { return items_ ? items_->size() : 0; }
  bool empty() const { return !items_; }
  bool contains(Id id) const { return std::binary_search(begin(), end(), id); }
  const Items* key() const { return items_; }
  bool operator==(const Set&) const = default;

private:
  const Items* items_ = nullptr;
};

class Sets {
public:
  Set of(Set::Items items) {
    std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
    return Set(pool_.find(items));
  }

  Set unite(Set a, Set b) {
    if (a == b || b.empty()) return a;
    if (a.empty()) return b;
    Set::Items both;
    std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
    return both.size() == a.size() ? a : Set(pool_.find(both));
  }

  Set with(Set set, Id id) { return set.contains(id) ? set : unite(set, of({id})); }

  template <class Test>
  Set where(Set set, Test keeps) {
    Set::Items kept;
    std::copy_if(set.begin(), set.end(), std::back_inserter(kept), keeps);
    return kept.size() == set.size() ? set : Set(pool_.find(kept));
  }

private:
  Pool<Set::Items> pool_;
};

} // namespace leakproof::lineage
