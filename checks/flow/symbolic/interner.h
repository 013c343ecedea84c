// Equal things are stored once, so that equality is a pointer comparison and results can be cached.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <type_traits>
#include <unordered_set>
#include <vector>

namespace leakproof::flow {

constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

template <class T>
std::uint64_t bitsOf(const T& part) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<std::uint64_t>(part + 0.0);
  else if constexpr (std::is_pointer_v<T>)
    return std::bit_cast<std::uintptr_t>(part);
  else if constexpr (std::is_class_v<T>)
    return part.bits();
  else
    return static_cast<std::uint64_t>(part);
}

template <class... Parts>
std::uint64_t hashOf(std::uint64_t seed, const Parts&... parts) {
  seed = scramble(seed);
  ((seed = scramble(seed + 0x9e3779b97f4a7c15ULL + bitsOf(parts))), ...);
  return seed;
}

/// T has `hash`, `id` and `operator==`. Ids count from 1 in order of creation: unlike addresses,
/// they order things the same way in every run.
template <class T>
class Interner {
public:
  const T* intern(T&& item) {
    if (const auto known = index_.find(&item); known != index_.end()) return *known;
    item.id = items_.size() + 1;
    return *index_.insert(&items_.emplace_back(std::move(item))).first;
  }
  std::size_t size() const { return items_.size(); }

private:
  struct Hash {
    std::size_t operator()(const T* item) const noexcept { return item->hash; }
  };
  struct Equal {
    bool operator()(const T* a, const T* b) const { return a->hash == b->hash && *a == *b; }
  };
  std::deque<T> items_;
  std::unordered_set<const T*, Hash, Equal> index_;
};

/// Remembers recent results of a function of interned things, in fixed memory.
template <class Result>
class Memo {
public:
  using Key = std::array<const void*, 3>;

  template <class Compute>
  Result get(const Key& key, Compute compute) {
    const std::size_t slot = hashOf(0, key[0], key[1], key[2]) % entries_.size();
    if (entries_[slot].key == key) return entries_[slot].result;
    const Result result = compute();
    entries_[slot] = {key, result};
    return result;
  }

private:
  struct Entry {
    Key key{};
    Result result{};
  };
  std::vector<Entry> entries_ = std::vector<Entry>(8192);
};

/// Makes one store the thread's own for a while, so that arithmetic needs no store argument.
template <class Store>
class Using {
public:
  explicit Using(Store& store) : outer_(current) { current = &store; }
  ~Using() { current = outer_; }
  Using(const Using&) = delete;
  Using& operator=(const Using&) = delete;

  static inline thread_local Store* current = nullptr;

private:
  Store* outer_;
};

} // namespace leakproof::flow
