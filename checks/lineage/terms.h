// Sizes and positions as sums of symbols: enough to say that two loops share a bound.
#pragma once

#include "checks/lineage/pool.h"

#include <optional>

namespace leakproof::lineage {

/// A flat lattice: no number, one sum, or any number.
using Term = Id;
inline constexpr Term noTerm = 0;
inline constexpr Term anyTerm = 1;

inline Term joinTerms(Term a, Term b) { return a == b || !b ? a : !a ? b : anyTerm; }

struct Symbol {
  enum Kind : std::uint8_t {
    Unknown, ///< The number that a place in the program makes, or that a location holds.
    Text,    ///< A string literal. Two of them differ.
    Count,   ///< How many rows some data has.
    Counter, ///< A loop's counter, from `first` up to `second`. `name` is the loop's depth.
    Stride,  ///< `first`, which changes with a loop, times `second`.
    Product, ///< Any other function of `first` and `second`.
    Below,   ///< Whether a counter is less than `first`.
  };
  Kind kind = Unknown;
  std::uint64_t name = 0;
  Term first = noTerm;
  Term second = noTerm;

  auto key() const { return std::tie(kind, name, first, second); }
};

struct Sum {
  double constant = 0;
  /// Symbols in ascending order, with their factors.
  Few<std::pair<Id, double>> parts;
  /// Tells the two terms that are no sums apart.
  Term special = noTerm;

  auto key() const { return std::tie(constant, parts, special); }
};

class Terms {
public:
  Terms() { sums_.add({.special = anyTerm}); }

  static bool isKnown(Term term) { return term > anyTerm; }
  Term of(double constant) { return intern({constant}); }
  Term of(const Symbol& symbol) { return intern({0, {{symbols_.add(symbol), 1}}}); }
  std::optional<double> constant(Term term) const;
  /// The symbol, if the term is one symbol times a factor, plus a constant.
  const Symbol* symbol(Term term) const;
  const Sum& sum(Term term) const { return sums_[term]; }
  const Symbol& symbolAt(Id id) const { return symbols_[id]; }

  /// `a + factor * b`.
  Term add(Term a, Term b, double factor = 1);
  Term multiply(Term a, Term b);
  Term divide(Term a, Term b);
  /// A function that is not followed: the same for the same operands.
  Term opaque(std::uint64_t function, Term a, Term b);
  /// Whether any symbol in it is of this kind.
  bool has(Term term, Symbol::Kind kind) const;
  /// Whether it depends on the counter of the loop at this depth, or of one inside it.
  bool countsFrom(Term term, unsigned depth) const;

private:
  Term intern(Sum sum) {
    sum.special = anyTerm + 1;
    return sums_.add(sum);
  }

  Pool<Symbol> symbols_;
  Pool<Sum> sums_;
};

} // namespace leakproof::lineage
