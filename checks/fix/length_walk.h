// The walk behind lengths.h: it runs a statement on values that say only how they relate to the
// table's rows. Whatever it has no rule for is a doubt.
#pragma once

#include "checks/fix/lengths.h"

#include <deque>
#include <map>
#include <span>

namespace leakproof::fix::lengths {

enum class Sort : std::uint8_t {
  Unset,    ///< Nothing yet, or an empty container.
  Given,    ///< Owes nothing to the table.
  Width,    ///< The length of a row.
  Data,     ///< Comes from cells: in a transform, those of the row at hand.
  Sample,   ///< The first row, which a transform may only measure.
  Stale,    ///< May come from another row than the one at hand.
  Count,    ///< The number of rows.
  Share,    ///< Worked out from that, as its half is.
  Position, ///< The counter of a sweep, which is a loop over the rows.
  First,    ///< Iterators: to the first row,
  Last,     ///< past the last,
  Cursor,   ///< and to the row at hand.
  Appender, ///< An iterator that appends.
  Table,    ///< The table, or another of its shape.
  Column,   ///< Something else with one entry for each row.
};

inline bool hasRows(Sort sort) { return sort == Sort::Table || sort == Sort::Column; }
inline bool countsRows(Sort sort) { return sort >= Sort::Count && sort <= Sort::Position; }
inline bool walksRows(Sort sort) { return sort >= Sort::First && sort <= Sort::Cursor; }

/// Stale is the top of what has no rows, and Column that of the rest.
Sort join(Sort first, Sort second);

struct Object;

struct Value {
  Sort sort = Sort::Given;
  /// What it is, or is a part of. Null for a temporary.
  Object* object = nullptr;
  bool isWhole = false;
  /// It lies in the row at hand.
  bool isOwnRow = false;
  bool isScalar = false;
  std::optional<double> number;
  /// The axis along which a matrix meets a vector.
  std::optional<int> along;
  /// For an iterator over rows, the table.
  const Value* pointee = nullptr;
  /// The key of something callable.
  std::string function;
};

enum class Owner : std::uint8_t { Walk, Table, Outside };

/// A variable or a field. The elements of a container are not told apart.
struct Object {
  Value held{Sort::Unset};
  Owner owner = Owner::Walk;
  /// How many sweeps and branches were open when it was made.
  unsigned sweeps = 0;
  unsigned branches = 0;
  /// What a reference or a view stands for.
  std::optional<Value> alias;
  std::map<std::string, Object*> fields;
};

using Values = std::span<const Value>;

class Walk {
public:
  Walk(const Code& code, Duty duty, const Subject& subject);
  std::string doubtAbout(const ir::Node& statement);

private:
  struct Frame {
    /// Null in a library's model, whose nodes have no types or places.
    const ir::Unit* unit = nullptr;
    std::vector<Object*> variables;
    std::optional<Value> result;
    /// For each open loop or switch, whether it is a sweep.
    std::vector<bool> loops;
    /// Cells have decided on a jump, and so on whether the rest is reached.
    bool hasJumped = false;
  };

  /// One run of a sweep's body.
  struct Pass {
    unsigned branches = 0;
    bool hasSkipped = false;
    /// Objects from outside the sweep.
    std::set<Object*> written, grown;
  };

  // length_walk.cpp: the nodes of the IR.
  Value run(const ir::Node& node);
  Value dispatch(const ir::Node& node);
  std::vector<Value> runParts(const ir::Node& node);
  Value variable(Variable index);
  Value assign(const ir::Node& node);
  Value branch(const ir::Node& node, bool isSteered);
  Value choose(const ir::Node& node);
  Value loop(const ir::Node& node);
  bool sweep(const ir::Node& loop);
  Value jump(const ir::Node& node);
  Value gather(const ir::Node& node);
  Value call(ir::Definition callee, Values arguments);
  Value callAny(const ir::Node& node);
  Value callModel(const ir::Node& node);
  Value callUnknown(const ir::Node& node);
  Value invoke(const Value& callable, Values arguments);

  // length_values.cpp: objects and operators.
  Value doubt(std::string_view clause);
  Value unfollowed();
  Object* create(const Value& first, const ir::Type* type);
  Value read(Object& object) const;
  Value reread(Value value) const;
  Value field(const Value& record, const std::string& name);
  Value joined(const Value& first, const Value& second);
  void write(const Value& place, Value value);
  void store(Object& object, const Value& value);
  void append(const Value& container, const Value& value);
  /// Data or Given, for a value that is used as a mere number.
  Sort plain(const Value& value);
  Value pointerTo(const Value& value, Sort sort = Sort::Given);
  Value dereference(const Value& pointer);
  Value element(const Value& container, const Value& position);
  Value rowAt(const Value& table, const Value& position);
  Value partOf(const Value& whole, Values positions);
  Value binary(ir::Operator operation, const Value& left, const Value& right);
  Value onCounts(ir::Operator operation, const Value& left, const Value& right);
  Value onPointers(ir::Operator operation, const Value& left, const Value& right);
  Value cellByCell(Values operands);

  // length_effects.cpp: what library models are written from.
  Value effect(const std::string& name, Values arguments);
  Value size(Values arguments);
  Value filled(Values arguments);
  Value slice(Values arguments);
  Value reduce(Values arguments);
  Value iterator(const Value& container, Sort overRows);
  Value range(const Value& first, const Value& last);

  bool transforms() const { return duty_ == Duty::Transform; }

  const Code& code_;
  const Duty duty_;
  const Subject& subject_;
  bool isMatrix_ = false;
  std::deque<Frame> frames_;
  std::deque<Object> objects_;
  std::deque<Value> pointees_;
  /// Stands for one of several objects.
  Object several_{{Sort::Given}, Owner::Outside};
  /// What objects held before each write, for joining at the end of a branch.
  std::vector<std::pair<Object*, Value>> history_;
  std::deque<Pass> passes_;
  unsigned branches_ = 0;
  /// The depth of the innermost branch that cells decide on, or 0.
  unsigned steered_ = 0;
  unsigned steps_ = 0;
  unsigned depth_ = 0;
  /// The latest place in the user's code.
  std::pair<const ir::Unit*, ir::Location> place_;
  std::string doubt_;
};

} // namespace leakproof::fix::lengths
