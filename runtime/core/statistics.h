#pragma once

#include <cstddef>

namespace leakproof {

double logFactorial(std::size_t n);
/// The logarithm of the number of ways to choose `k` of `n`.
double logChoose(std::size_t n, std::size_t k);

} // namespace leakproof
