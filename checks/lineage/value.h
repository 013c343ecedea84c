// The lattice. A value is a product of parts, each ordered by inclusion, and null is the bottom.
#pragma once

#include "checks/lineage/terms.h"

#include <array>

namespace leakproof::lineage {

/// A bit for each open loop, the outermost lowest.
using Mask = std::uint32_t;

/// A cell's share in a value.
struct Cell {
  enum Trait : std::uint8_t {
    Direct = 1, ///< The value is computed from it. Otherwise it only steered a branch or a lookup.
    Modelled = 2, ///< It has been through a model.
    Compared = 4, ///< A prediction has met its truth.
    Label = 16,   ///< A comment says so.
    Wide = 128,   ///< It may be of any column of its file.
  };
  static constexpr unsigned levels = 4;
  static constexpr unsigned axes = 3;
  /// Each object of an allocation site has a row of its own.
  static constexpr std::uint16_t pooled = 1 << (levels * axes);
  /// The rows run along this axis of the container that stands `level` above the innermost. A
  /// matrix or a flat array is one level with several axes.
  static constexpr std::uint16_t along(unsigned level, unsigned axis) {
    return level < levels ? 1 << (level * axes + axis) : 0;
  }

  /// The set that its row is of.
  Id rows = 0;
  /// The loops whose iteration says which row it is. With neither these nor a layout, it is some
  /// one row.
  Mask loops = 0;
  std::uint16_t layout = 0;
  std::uint8_t traits = 0;
  /// The write that adds it to something that outlives its row, if there is one.
  Id fold = 0;
  /// The summaries that have shaped it, and the losses that it went through.
  Set fits;

  bool isOwn() const { return (traits & Direct) && (loops || layout); }
  auto key() const { return std::tie(rows, loops, layout, traits, fold, fits); }
  bool operator==(const Cell&) const = default;
};

struct Data;
using Value = const Data*;
/// In the order of their rows.
using Cells = Few<Cell>;
/// In the order of their names.
using Fields = Few<std::pair<Id, Value>, 4>;

/// A choice of rows along one axis.
struct Pick {
  bool isOne = false;
  Mask loops = 0;
  /// Sets of row numbers. It is any one of them, or all rows if there is none.
  Set numbers;

  auto key() const { return std::tie(isOne, loops, numbers); }
  bool operator==(const Pick&) const = default;
};

/// The way into one container.
struct Step {
  /// Counted through all cells, as by a pointer.
  Value position = nullptr;
  std::array<Pick, Cell::axes> axes;
  std::array<Term, 2> lengths{};
  /// The elements are records, so a position that multiplies is no row and column.
  bool isWhole = false;

  auto key() const { return std::tie(position, axes, lengths, isWhole); }
  bool operator==(const Step&) const = default;
};

/// How a place was reached, which says which rows it has.
struct Route {
  /// Within one object, innermost last.
  Few<Step> steps;
  /// How the object itself was chosen.
  Pick object;
  /// The name by which it is reached, as a set of row numbers.
  Id name = 0;
  /// The place is a part of a container, and not one element.
  bool isView = false;
  bool isTransposed = false;
  /// One more than the axis that a reduction takes by default.
  std::uint8_t along = 0;
  /// A bit for each axis that a tensor's subscript took away.
  std::uint8_t dropped = 0;

  auto key() const { return std::tie(steps, object, name, isView, isTransposed, along, dropped); }
};

struct Data {
  enum Flag : std::uint16_t {
    Reference = 1 << 0,
    Container = 1 << 1, ///< Its fields are the elements at constant positions.
    Random = 1 << 2,
    Share = 1 << 3,    ///< A part of some number, by a ratio or a difference.
    Carried = 1 << 4,  ///< It changes from one iteration to the next, and is no plain counter.
    Dealt = 1 << 5,    ///< A remainder, or looked up for each iteration.
    Stale = 1 << 6,    ///< A position that a finished loop chose.
    Inverted = 1 << 7, ///< One over a summary.
    Sorted = 1 << 8,   ///< Its rows were put in order, so a fixed place holds a quantile.
    Stream = 1 << 9,   ///< Its cells are a whole file that is yet to be read.
    Cuts = 1 << 10,    ///< A condition that deals rows out.
    Loaded = 1 << 11,  ///< It came from outside, and is of no table yet.
  };

  std::uint16_t flags = 0;
  Term term = noTerm;
  /// The loops with which it changes, and those of them whose share was multiplied.
  Mask loops = 0;
  Mask major = 0;
  /// As a row number: the sets that it may be of.
  Set numbers;

  const Cells* cells = nullptr;
  Set statistics;
  /// The functions that it may be, the classes that it may have, or the words that it may say.
  Set names;
  Set targets;
  const Route* route = nullptr;

  /// What a value says outside these holds for every part of it, so a leaf is the top of all
  /// records and containers of the same data.
  const Fields* fields = nullptr;
  Value element = nullptr;
  std::array<Term, 2> lengths{};
  /// Of a position or a key. See marks.h.
  Set marks;

  // Worked out from the rest, parts included.
  Mask allLoops = 0;
  std::uint8_t height = 0;
  bool hasCells = false;
  bool hasStatistics = false;
  bool hasTargets = false;

  bool is(Flag flag) const { return flags & flag; }
  auto key() const {
    return std::tie(flags, term, loops, major, numbers, cells, statistics, names, targets, route,
                    fields, element, lengths, marks);
  }
};

inline const Data& dataOf(Value value) {
  static const Data bottom;
  return value ? *value : bottom;
}

template <class T>
const T& orEmpty(const T* thing) {
  static const T none{};
  return thing ? *thing : none;
}

inline const Cells& cellsOf(Value value) { return orEmpty(dataOf(value).cells); }
inline const Fields& fieldsOf(Value value) { return orEmpty(dataOf(value).fields); }
inline bool isContainer(Value value) { return dataOf(value).is(Data::Container); }
inline bool isLeaf(Value value) { return !isContainer(value) && !dataOf(value).fields; }
inline bool hasData(Value value) { return value && (value->hasCells || value->hasStatistics); }
/// Whether it is computed from a cell, and not only steered by one.
inline bool readsCells(Value value) {
  return std::ranges::any_of(cellsOf(value),
                             [](const Cell& cell) { return cell.traits & Cell::Direct; });
}

/// Makes values and joins them. Nothing here has an effect that a caller can see.
class Lattice {
public:
  Sets sets;
  Terms terms;

  /// Parts that lie too deep are widened to a leaf, which keeps the lattice finite.
  Value make(Data data);
  /// Cells of the same rows become one.
  const Cells* make(Cells cells);
  const Route* make(const Route& route) { return routes_.find(route); }

  /// The least upper bound.
  Value join(Value a, Value b);
  const Route* join(const Route* a, const Route* b);
  Pick join(const Pick& a, const Pick& b);
  bool isAtMost(Value a, Value b) { return join(a, b) == b; }

  template <class Change>
  Value with(Value value, Change change) {
    Data data = dataOf(value);
    change(data);
    return make(data);
  }

  template <class Change>
  Value withParts(Value value, Change change) {
    Data data = *value;
    Fields fields = fieldsOf(value);
    for (auto& field : fields) field.second = change(field.second);
    data.fields = fields_.find(fields);
    data.element = change(data.element);
    return make(data);
  }

  Value number(Term term) { return make(Data{.term = term}); }
  Value number(double constant) { return number(terms.of(constant)); }
  Value number(bool truth) { return number(truth ? 1.0 : 0.0); }
  Value containerOf(Value element, Term rows = anyTerm, Term columns = anyTerm);

  /// What holds for every part.
  Value ownPart(Value value);
  Value field(Value value, Id name);
  Value withField(Value value, Id name, Value part);
  /// Any element. Of a leaf, that is the leaf.
  Value element(Value value);
  /// A leaf that has all the data of all parts.
  Value flatten(Value value);

private:
  Cell join(Cell a, const Cell& b);

  Pool<Data> values_;
  Pool<Cells> cells_;
  Pool<Fields> fields_;
  Pool<Route> routes_;
  Memo<std::pair<Value, Value>, Value> joins_;
  Memo<Value, Value> flattened_;
};

} // namespace leakproof::lineage
