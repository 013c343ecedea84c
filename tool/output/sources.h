// The text of the user's files, for the formats that count in characters or quote code.
#pragma once

#include "checks/analysis.h"

#include <map>
#include <string>
#include <string_view>

namespace leakproof::tool::output {

/// Valid UTF-8: each faulty sequence becomes U+FFFD.
std::string asUtf8(std::string_view bytes);

/// Both count from 1. The column counts Unicode code points, and a byte order mark is none.
struct Position {
  std::size_t line = 1;
  std::size_t column = 1;
};

/// The end is exclusive.
struct Range {
  Position start;
  Position end;
};

class Sources {
public:
  /// Empty for a span that is only a line and a column.
  Range rangeOf(const Span& where);

  /// Empty if the file cannot be read.
  std::string_view textOf(const std::string& file);

private:
  std::map<std::string, std::string> texts_;
};

} // namespace leakproof::tool::output
