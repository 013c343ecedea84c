// Numbers that are written into rows in place of their features, to see where the rows go.
#pragma once

#include "runtime/confirm/trial.h"

#include <optional>

namespace leakproof::confirm {

double tagFor(std::size_t row);

struct Tag {
  std::size_t row = 0;
  /// False for a value between two tags, as a row that is interpolated from others has.
  bool isExact = false;
};

/// Reads back the tags of `rows` rows. They may have been scaled and shifted on the way, if the
/// first and the last are among `values`. Nothing, unless the `share` of them is plainly tags.
std::optional<std::vector<Tag>> readTags(const Numbers& values, std::size_t rows, double share);

} // namespace leakproof::confirm
