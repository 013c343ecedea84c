// Checksummed entries under $XDG_CACHE_HOME/leakproof. A damaged or missing entry is a miss and a
// failed write is ignored, so the cache can cost time but cannot change an answer.
#pragma once

#include "checks/program/inputs.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace leakproof::program {

using Key = std::uint64_t;

struct Blob {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

/// What a parse read: files of its own, and the stored lists of the preambles that it used.
struct Provenance {
  Inputs inputs;
  std::vector<Key> inputLists;
};

/// A result, and what it rests on.
struct Record {
  Provenance provenance;
  std::string contents;
};

/// An entry that is still to be written, perhaps by another process. Readers can wait for it.
class Reservation {
public:
  Reservation(Key key, int descriptor) : key_(key), descriptor_(descriptor) {}
  Reservation(Reservation&& other) noexcept
      : key_(other.key_), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Reservation();

  int descriptor() const { return descriptor_; }
  /// Adds no name to the cache's folder, so it cannot disturb whoever is deleting that.
  bool fill(const Record& record, std::string_view bulk) const;

private:
  Key key_;
  int descriptor_;
};

/// Safe to use from several threads and processes.
class Cache {
public:
  /// It is off when `wanted` is false, $LEAKPROOF_NO_CACHE is set, or its folder is not writable.
  /// `salt` is part of every key, as are this build of leakproof and the version of Clang.
  Cache(bool wanted, const std::string& salt);
  ~Cache() {
    if (grew_) prune();
  }

  bool enabled() const { return !folder_.empty(); }
  Key key(const std::vector<std::string>& parts) const;

  /// Nothing when it is missing or damaged, or when an input has changed since. `bulk` is set to
  /// the large bytes that were stored with it.
  std::optional<Record> readRecord(Key key, Blob* bulk = nullptr);
  void writeRecord(Key key, const Record& record, std::string_view bulk = {});

  /// Stores a list that many records share, under a key made from its content.
  Key writeInputList(Inputs inputs);

  /// Replaces an entry by an empty one. Nothing when another process has reserved it.
  std::optional<Reservation> reserve(Key key);
  bool isReserved(Key key) const;
  /// Waits, for some seconds at most, while an entry is reserved.
  void await(Key key) const;

  /// Drops the entries used least recently, down to $LEAKPROOF_CACHE_MB megabytes.
  void prune() const;

private:
  std::string pathOf(Key key) const;
  /// Puts a new file in the entry's place, if `prepare` succeeds.
  std::optional<Reservation> replace(Key key, llvm::function_ref<bool(const Reservation&)> prepare);

  std::string folder_;
  std::string salt_;
  std::atomic<bool> grew_ = false;
  InputChecker checker_;
  Memo<Key, bool> listsUnchanged_;
};

} // namespace leakproof::program
