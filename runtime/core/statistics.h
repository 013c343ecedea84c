#pragma once

#include "leakproof/run.h"

namespace leakproof {

double logFactorial(std::size_t n);
/// The logarithm of the number of ways to choose `k` of `n`.
double logChoose(std::size_t n, std::size_t k);

/// The chance of at least `successes` in `trials`, each with a `chance` in (0, 1).
double binomialTail(std::size_t successes, std::size_t trials, double chance);
/// The two-sided p-value of `wins` against `losses` for a fair coin.
double signTest(std::size_t wins, std::size_t losses);
/// The chance that Student's t with `freedom` degrees of freedom exceeds `t`.
double studentTail(double t, std::size_t freedom);
/// A draw of the number of successes in `trials`, in about its standard deviation's steps.
std::size_t drawBinomial(Random& random, std::size_t trials, double chance);

/// Continues `hash` over `values`. The same on every platform, so it may be stored.
std::uint64_t hashOfValues(const std::vector<double>& values, std::uint64_t hash = 0);

} // namespace leakproof
