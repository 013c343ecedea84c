// The effects from which library models are written, on the lattice. docs/models.md lists them.
#pragma once

#include "checks/lineage/interpreter.h"

namespace leakproof::lineage {

/// One use of an effect.
struct Use {
  Interpreter& in;
  Domain& d;
  const Operands& arguments;

  bool has(std::size_t i) const { return i < arguments.size(); }
  const Operand& operator[](std::size_t i) const { return arguments[i]; }
  Value value(std::size_t i) const { return has(i) ? in.load(arguments[i]) : nullptr; }
  Value number(std::size_t i) const { return d.flatten(d.element(value(i))); }
  std::optional<double> constant(std::size_t i) const {
    return d.terms.constant(dataOf(number(i)).term);
  }
  /// The axis that an argument gives: 0 if it is absent or unknown, and 1 if it is negative.
  int axis(std::size_t i) const {
    const int given = constant(i).value_or(0);
    return given < 0 ? 1 : std::min<int>(given, Cell::axes - 1);
  }
  /// The arguments from the i-th on, as one leaf.
  Value allFrom(std::size_t i) const {
    Value all = nullptr;
    for (; has(i); ++i) all = d.join(all, in.reach(value(i)));
    return all;
  }
};

struct Effect {
  std::string_view name;
  Operand (*run)(const Use&);
};

std::span<const Effect> containerEffects();
std::span<const Effect> matrixEffects();
std::span<const Effect> inputEffects();

/// The part of a container that a pick leaves along an axis.
Operand narrowed(Interpreter& in, const Operand& container, int axis, const Pick& pick,
                 Term length = anyTerm);
/// The length of a container or view along an axis.
Value sizeOf(Interpreter& in, const Operand& container, int axis);
/// What is read next from a stream or a text.
Value readFrom(const Use& use, Value source, bool isBlock = false);
/// A container of positions, as a pick.
Pick pickOf(Domain& d, Value positions);

} // namespace leakproof::lineage
