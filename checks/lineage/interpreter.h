// Runs a program on the lattice. Each call is followed in its own context, and loops and recursion
// are run until nothing changes.
#pragma once

#include "checks/ir/program.h"
#include "checks/lineage/comments.h"
#include "checks/lineage/domain.h"
#include "checks/lineage/memory.h"

#include <span>

namespace leakproof::models {
class Catalog;
}

namespace leakproof::lineage {

/// This many literal rows are a table.
inline constexpr std::size_t literalRows = 6;

inline bool isScalar(const ir::Type& type) {
  return type.kind == ir::TypeKind::Integer || type.kind == ir::TypeKind::Real ||
         type.kind == ir::TypeKind::Text;
}

inline bool holdsRows(ir::TypeKind kind) {
  return kind == ir::TypeKind::Sequence || kind == ir::TypeKind::Record ||
         kind == ir::TypeKind::Map ||
         (kind >= ir::TypeKind::Matrix && kind <= ir::TypeKind::Shared);
}

/// What an expression gives: a value or any of some locations, at the end of a route.
struct Operand {
  Value value = nullptr;
  Set targets;
  const Route* route = nullptr;

  bool isPlace() const { return !targets.empty(); }
  bool isView() const { return route && route->isView; }
};
using Operands = Few<Operand, 4>;

/// The undecided condition under which code runs.
struct Guard {
  Value condition = nullptr;
  /// The rows that it lets through, as a set of row numbers, or 0.
  Id numbers = 0;
  Id site = 0;
  /// The loops whose rows it deals out.
  Mask loops = 0;
  /// Its other branch has left, so it holds until the end of the iteration or the function.
  bool lingers = false;
  /// For a plain test of equality: whether the two are equal here.
  std::optional<bool> isEqual;
  /// Tells the arms of all branches apart.
  std::uint64_t choice = 0;
  Mask openLoops = 0;
  /// Its branch has no other arm.
  bool isAlone = false;
};

/// A loop's counter, as its text shows it.
struct Counter {
  /// A local, a global, or what a lambda has captured.
  const ir::Node* variable = nullptr;
  /// Null if the loop's condition does not bound it.
  const ir::Node* bound = nullptr;
  bool rises = true;
  bool isInclusive = false;
  /// Null if it moves by one.
  const ir::Node* stride = nullptr;
  /// It starts again with each row, in a loop that takes one cell at a time.
  bool isColumn = false;
};

class Interpreter {
public:
  Interpreter(const ir::Program& program, const models::Catalog& catalog, const Comments& comments,
              Domain& domain)
      : d(domain), memory(domain), program_(program), catalog_(catalog), comments_(comments) {}

  void run(ir::Definition entry);

  Domain& d;
  Memory memory;

  // Places (places.cpp, writes.cpp).
  Value load(const Operand& operand);
  /// What lies there, without the route's effect, and without counting as a read.
  Value peek(const Operand& operand);
  /// `isCompound` says that the old value went into the new one.
  void store(const Operand& place, Value value, bool isCompound = false);
  /// The rows, once the tests around this place have let them stay.
  Value sifted(Value rows);
  /// Changes what lies there, such as its length.
  void modify(const Operand& place, const std::function<Value(Value)>& change);
  Operand field(const Operand& object, Id name);
  /// An element of a container or a view, or the one at some distance from a pointer.
  Operand index(const Operand& container, Value position, bool isScalar = true);
  /// All elements, as a view that picks nothing yet.
  Operand view(const Operand& container);
  Operand dereference(Value pointer);
  /// What a reference that lies there refers to, or else the place itself.
  Operand referent(const Operand& place);
  Value addressOf(const Operand& place, std::uint16_t flags = 0);
  Value moved(Value pointer, ir::Operator operation, Value distance);
  /// The object that this site makes.
  Operand allocate(Value first);
  Operand either(const Operand& a, const Operand& b);
  /// A leaf with all the data that can be reached from the value.
  Value reach(Value value);
  /// Whether the place is in a variable that starts anew for each of these rows.
  bool isMadeInLoopOf(Id location, Value row);
  bool isAtStart(const Operand& place) const;
  /// Whether the place is no element of an array, nor a part of one.
  bool isOneVariable(const Operand& place);
  Operand withRoute(Operand operand, const std::function<void(Route&)>& change);

  // Values of types (types.cpp).
  const ir::Type& typeAt(ir::TypeId id) const { return frames_.back().unit->types[id]; }
  Value blank(const ir::Type& type, unsigned depth = 0);
  Value convert(Value value, const ir::Type& type);
  /// A table of this type that comes from code that cannot be seen.
  Value foreign(const ir::Type& type, int level = -1, unsigned depth = 0);
  Cell cellOfTable(Table table, Id hint = 0);
  /// A real number that changes with a loop and is kept, is a cell of a generated table.
  Value generated(Value value);
  /// A number from outside, while tables are found late (late_tables.cpp).
  Value loaded();
  /// Makes a table of the loaded numbers that lie there, if they are laid out as one.
  void findRowsIn(const Operand& place);
  /// A number that only this site knows.
  Value unknown();
  Value anything() { return d.number(anyTerm); }
  Mask openLoops() const { return (Mask{1} << d.depth) - 1; }
  const std::vector<Guard>& guards() const { return guards_; }
  Mask innermostLoop() const { return openLoops() & ~(openLoops() >> 1); }
  bool isGuardedInLoop() const { return d.depth && guards_.size() > loops_.back().guards; }
  Id loopAt(unsigned depth) const { return loops_[depth].site; }

  // Calls (calls.cpp).
  Operand invoke(const Operand& callable, Operands arguments);
  Operand callOverride(const std::string& method, const Operands& arguments);
  /// The call in the user's code whose model is running.
  const ir::Node& modelCall() const { return *frames_.back().modelCall; }

  /// What only library models use.
  struct Library {
    std::map<Term, Id> savedFiles;
    /// Pointers that were turned into numbers, by the name that each number carries.
    std::map<Id, Value> addresses;
    /// The function and the arguments of each thread that has waited, by where it was started.
    std::map<Id, std::pair<Value, Value>> sleepers;
    unsigned waits = 0;
    bool isInThread = false;
    Id gradient = 0;
    Id lastText = 0;
    Role lastPrinted = Role::None;
  } library;

private:
  struct Exit {
    Changes changes;
    Operand result;
  };

  /// What the recursive calls of one activation have been given, and have returned.
  struct Recursion {
    Operands arguments;
    Value result = nullptr;
    bool hasGrown = false;
  };

  struct Frame {
    const ir::Unit* unit = nullptr;
    const ir::Function* function = nullptr;
    const ir::Node* modelCall = nullptr;
    Id site = 0;
    /// The object of its first variable.
    Id base = 0;
    Memory::Mark mark = 0;
    unsigned depth = 0;
    std::size_t guards = 0;
    /// References are bound here, and have no object.
    Few<std::optional<Operand>, 8> bound;
    std::vector<Exit> returns;
    /// It is named for a prediction and was given one row, or is called by such a function.
    bool predictsRow = false;
  };

  /// What earlier calls of a function have shown.
  struct Cost {
    std::uint64_t work = 0;
    /// It loaded a table or applied a fit.
    bool preparesRows = false;
  };
  /// Where `break` and `continue` go.
  struct Jumps {
    Memory::Mark mark = 0;
    bool isLoop = false;
    std::vector<Changes> breaks, continues;
  };

  struct OpenLoop {
    Id site = 0;
    std::uint64_t iterationStart = 0;
    /// Tells apart the attempts at this loop, each of which starts its inner loops afresh.
    std::uint64_t attempt = 0;
    std::size_t guards = 0;
  };

  /// What earlier visits found, so that nested loops cost a sum of passes and not a product.
  struct Invariant {
    std::map<Id, Value> varying;
    std::map<Id, Value> carried;
    std::uint64_t outerAttempt = 0;
    std::uint64_t attempt = 0;
  };

  // Expressions (expressions.cpp).
  Operand evaluate(const ir::Node& node);
  Value valueOf(const ir::Node& node) { return load(evaluate(node)); }
  Operands evaluateAll(std::span<const ir::Node> nodes);
  Operand variable(std::uint32_t index);
  Operand global(const ir::Node& node);
  Operand constant(const ir::Node& node, Operand value);
  const std::string& nameOf(const ir::Node& node) const;
  Operand withName(Operand place, const std::string& name, const ir::Type& type, Evidence evidence,
                   bool isField = false);
  bool isCellAccess(const ir::Node& node, const Operands& parts);
  Operand cellAt(const Operands& parts);
  Operand binary(const ir::Node& node);
  Operand assign(const ir::Node& node);
  Operand list(const ir::Node& node);
  Operand closure(const ir::Node& node);
  Operand made(const ir::Node& node);
  void swap(const ir::Node& node);
  void declare(const ir::Node& node);
  void bind(std::uint32_t index, const Operand& given, const ir::Type& type);
  Value kept(const Operand& given, const ir::Type& type);
  Id nameAt(const std::string& text);
  void at(const ir::Node& node) { d.here.node = &node; }

  // Control (control.cpp, loops.cpp).
  Operand branch(const ir::Node& node, const std::function<Operand(bool holds)>& run);
  Guard guardFor(const ir::Node& node, Value condition, bool holds);
  void setGuards(std::size_t count);
  void choose(const ir::Node& node);
  void jump(const ir::Node& node);
  void attempt(const ir::Node& node);
  void resume(Memory::Mark mark, std::vector<Changes> states);
  void loop(const ir::Node& node);
  void noteFolds(Id loop);
  void runTurns(const ir::Node& node, unsigned turns,
                const std::function<void(unsigned turn)>& start = {});
  bool runForEachSide(const ir::Node& node);
  std::optional<Changes> iterate(const ir::Node& node, const Changes& counters, Memory::Mark mark);
  bool settle(Invariant& invariant, const Changes& head, const Changes& end, bool mayRestart);
  void closeAll(Changes& changes);
  bool isOverBudget() const;

  // Counters (counters.cpp).
  const std::vector<Counter>& countersOf(const ir::Node& loop);
  bool count(const Counter& counter, Changes& during, Changes& after);
  std::optional<Data> downColumn(const Counter& counter, const Data& first, Term last);
  Operand listWalkedBy(const ir::Node& body, const Counter& counter);
  bool namesFolds(const ir::Node& condition);

  // The steps of a store (writes.cpp).
  std::span<const Guard> ownGuards() const {
    return std::span(guards_).subspan(frames_.back().guards);
  }
  bool accumulates(const Location& location, Value value, bool isCompound) const;
  Value steered(const Location& location, Value value, Value condition, bool isUpdate);
  Value counted(Value count);
  Value chosenByCounts(const Operand& place, Value value, Value condition);
  Value inPlaceOfCell(const Operand& place, Value value);
  bool isInFit();
  Value dealt(const Operand& place, Value value, const Guard& guard);
  bool covers(const Operand& place);
  bool replaces(const Operand& place, Id target, Value value);
  void startText(const Operand& place);
  void noteWrite(const Operand& place, Value value, bool isUpdate);
  void noteReset(Id location);

  // Calls (calls.cpp, unread_calls.cpp).
  Operand callNode(const ir::Node& node);
  Operand construct(const ir::Node& node, const Operand& place);
  Operand call(ir::Definition callee, const Operands& arguments);
  Operand follow(ir::Definition callee, const Operands& arguments);
  Operand scored(const std::string& name, const Operands& arguments, Operand result);
  const Meaning& meaningOfCall(const std::string& name);
  Operand callOpaque(ir::Definition callee, const Operands& arguments);
  Operand giveUp(ir::Definition callee, const Operands& arguments);
  void noteSidesIn(ir::Definition callee);
  Operand callAny(const std::vector<std::pair<ir::Definition, Operands>>& targets);
  Operand callAgain(const Frame& active, const Operands& arguments);
  Operand callModel(const ir::Node& node, const ir::Node* first);
  Operand enter(Frame frame, const Operands& arguments);
  bool noteCall(const std::string& name, std::span<const Operand> arguments);
  /// A call that cannot be read may write whatever it can reach.
  Operand callUnread(const ir::Node& node, const Operands& arguments);
  Operand callUnmodelled(const ir::Node& node, const Operands& arguments);

  const ir::Program& program_;
  const models::Catalog& catalog_;
  const Comments& comments_;
  std::deque<Frame> frames_;
  std::vector<Guard> guards_;
  std::deque<Jumps> jumps_;
  /// For each open `try`: the depth of loops at it, and the states in which something was thrown.
  std::vector<std::pair<unsigned, Jumps>> attempts_;
  std::vector<OpenLoop> loops_;
  bool isLive_ = true;
  /// The last path that ended went on elsewhere, and did not fail.
  bool hasJumped_ = false;
  std::uint64_t clock_ = 0;
  /// The work done when the outermost open loop began.
  std::uint64_t workBeforeLoop_ = 0;
  Memo<const ir::Function*, Cost> costs_;
  /// The functions that were given up on, with all that they call.
  std::set<const ir::Function*> abandoned_;
  unsigned nesting_ = 0;

  Memo<const std::string*, Id> names_;
  Memo<std::tuple<const std::string*, std::size_t>, Id> namings_;
  Memo<std::pair<Id, const ir::Function*>, Id> frameObjects_;
  Memo<Id, Id> siteObjects_;
  Memo<std::tuple<const ir::Node*, const ir::Node*, Id>, Few<Id>> innerObjects_;
  Memo<Id, Id> globals_;
  Memo<Id, Invariant> invariants_;
  Memo<Id, Recursion> recursions_;
  Memo<const ir::Node*, std::vector<Counter>> counters_;
  Memo<std::pair<Id, const ir::Function*>, unsigned> contexts_;
};

/// The number that a text spells (input_effects.cpp).
Operand parsed(Interpreter& in, Value text);
/// What one of the effects in library models does (effects*.cpp).
Operand runEffect(Interpreter& in, const ir::Node& node, const Operands& arguments);

} // namespace leakproof::lineage
