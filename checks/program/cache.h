// Checksummed entries under $XDG_CACHE_HOME/leakproof. A damaged or missing entry is a miss and a
// failed write is ignored, so the cache can cost time but cannot change an answer.
#pragma once

#include "checks/program/inputs.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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

/// The result of a parse, and what it rests on.
struct Record {
  Provenance provenance;
  std::vector<std::vector<std::string>> fields;
};

/// Safe to use from several threads and processes.
class Cache {
public:
  /// It is off when `wanted` is false, $LEAKPROOF_NO_CACHE is set, or its folder is not writable.
  /// `salt` is part of every key, as are this build of leakproof and the version of Clang.
  Cache(bool wanted, const std::string& salt);
  /// Drops the entries used least recently, down to $LEAKPROOF_CACHE_MB megabytes.
  ~Cache();

  bool enabled() const { return !folder_.empty(); }
  Key key(const std::vector<std::string>& parts) const;

  std::optional<Blob> read(Key key) const;
  void write(Key key, std::string_view bytes);

  /// Nothing when an input has changed since.
  std::optional<Record> readRecord(Key key);
  void writeRecord(Key key, const Record& record);

  /// Stores a list that many records share, under a key made from its content.
  Key writeInputList(Inputs inputs);

private:
  std::string pathOf(Key key) const;

  std::string folder_;
  std::string salt_;
  std::atomic<bool> grew_ = false;
  InputChecker checker_;
  Memo<Key, bool> listsUnchanged_;
};

} // namespace leakproof::program
