// Which words a file may hold. It is many times cheaper than an outline, so a search through a
// large tree outlines only the files that can matter.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace leakproof::program {

/// A Bloom filter of the identifiers, and of the names of included files in lower case.
class Sketch {
public:
  enum class Word : std::uint64_t {};
  static Word wordOf(std::string_view text);

  Sketch() = default;
  explicit Sketch(std::string_view text);

  /// Never false for a word that is there.
  bool mayHold(Word word) const;

private:
  void add(Word word);

  std::vector<std::uint64_t> blocks_;
};

} // namespace leakproof::program
