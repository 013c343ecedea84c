#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

/// Expects `expression` to throw `Error` with a message that contains `cause`.
#define EXPECT_ERROR(Error, expression, cause)                                                     \
  EXPECT_THAT(leakproof::test::messageOf<Error>([&] { expression; }), testing::HasSubstr(cause))
#define EXPECT_REFUSED(expression, cause) EXPECT_ERROR(std::invalid_argument, expression, cause)

namespace leakproof::test {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

template <class Error>
std::string messageOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// `valueOf(0)` to `valueOf(size - 1)`.
inline Vector sequence(std::size_t size, const std::function<double(std::size_t)>& valueOf) {
  Vector values;
  for (std::size_t i = 0; i < size; ++i) values.push_back(valueOf(i));
  return values;
}

} // namespace leakproof::test
