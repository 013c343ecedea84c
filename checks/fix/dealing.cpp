#include "checks/fix/dealing.h"

#include "checks/fix/reach.h"

#include <algorithm>
#include <utility>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

/// Stands for a function's result.
constexpr Variable result = UINT32_MAX;

bool passesOn(const Node& node) {
  return node.op == Op::Convert ||
         (node.op == Op::Model && node.name == "move" && node.parts.size() == 1);
}

const Node& bare(const Node& node) { return passesOn(node) ? bare(node.parts[0]) : node; }

/// The field that a use names, or nothing.
std::string fieldIn(const Path& use) {
  return use.size() > 1 && use[use.size() - 2]->op == Op::Field ? use[use.size() - 2]->name : "";
}

std::optional<std::string> fieldAt(const Code& code, const Node& list, std::size_t position) {
  const std::vector<ir::Field>& fields = code.definition.unit->types[list.type].fields;
  if (list.op != Op::List || position >= fields.size()) return std::nullopt;
  return fields[position].name;
}

/// The sides that a place lies in. Rows of the field `column` may go only into a side's own.
std::optional<Sides> sidesAt(const Node& place, const std::string& column,
                             std::vector<std::string> fields = {}) {
  if (place.op == Op::Choose) {
    auto first = sidesAt(place.parts[1], column, fields);
    const auto second = sidesAt(place.parts[2], column, fields);
    if (first && second) first->insert(second->begin(), second->end());
    return second ? first : second;
  }
  if (place.op == Op::Local) {
    if (!column.empty() && (fields.empty() || fields[0] != column)) return std::nullopt;
    const std::size_t own = fields.size() - !column.empty();
    if (own > 1) return std::nullopt;
    return Sides{{place.index, own ? fields.back() : ""}};
  }
  if (place.op == Op::Field)
    fields.push_back(place.name);
  else if (!fields.empty() || (place.op != Op::Index && place.op != Op::Model) ||
           place.parts.empty())
    return std::nullopt;
  return sidesAt(place.parts[0], column, std::move(fields));
}

/// A variable or a field of one, and not a part of that.
std::optional<Side> wholeSide(const Node& node) {
  if (node.op == Op::Local) return Side{node.index};
  if (node.op == Op::Field && node.parts[0].op == Op::Local)
    return Side{node.parts[0].index, node.name};
  return std::nullopt;
}

void addAxes(const Node& effects, std::set<int>& axes) {
  for (const Path& path : find(effects, Op::Primitive))
    if (const Node& cut = *path.back();
        (cut.name == "slice" || cut.name == "gather") && cut.parts[1].op == Op::Number)
      axes.insert(static_cast<int>(cut.parts[1].number));
}

std::optional<Variable> rootOf(const Node& value) {
  if (value.op == Op::Local) return value.index;
  return value.parts.empty() ? std::nullopt : rootOf(value.parts[0]);
}

/// Whether one of the block's own statements empties the side, before the offset.
bool clears(const Node& block, const Side& side, std::uint32_t offset) {
  return block.op == Op::Block && std::ranges::any_of(block.parts, [&](const Node& each) {
           return each.op == Op::Model && each.name == "clear" && each.where.begin < offset &&
                  wholeSide(each.parts[0]) == side;
         });
}

/// Whether a declaration gives its variable no rows but those of `source`.
bool isBlank(const Code& code, const Node& declaration, std::optional<Variable> source) {
  if (source && code.touches(declaration, *source)) return true;
  const Node& value = bare(declaration.parts[0]);
  const bool hasItems = std::ranges::any_of(find(value, Op::List), [&](const Path& list) {
    return code.definition.unit->types[list.back()->type].kind == ir::TypeKind::Sequence &&
           !list.back()->parts.empty();
  });
  return !hasItems && value.op != Op::Call && value.op != Op::Global &&
         std::ranges::none_of(outerVariables(declaration), [&](Variable each) {
           return code.holdAlike(each, each) && code.touches(declaration, each);
         });
}

/// Whether the call takes some whole rows of a table. If so, adds its axis.
bool isCut(const Code& code, const Node& node, std::set<int>& axes) {
  if (!code.hasOnly(node, {"slice", "gather", "range", "size", "copy"}) ||
      code.effectsAmong(node, {"slice", "gather", "range"}) != 1)
    return false;
  addAxes(code.effectsOf(node), axes);
  return true;
}

class Dealer {
public:
  Dealer(const Code& code, Variable source, int depth)
      : code_(code), source_(source), depth_(depth) {}

  std::optional<Dealing> of(const Node& statement) {
    std::set<std::string> columns;
    for (Path use : usesOf(statement, source_)) {
      if (code_.measures(use)) continue;
      if (!fieldIn(use).empty()) columns.insert(fieldIn(use));
      // Only the innermost statement around the use matters.
      const auto block = std::find_if(use.rbegin(), use.rend(),
                                      [](const Node* node) { return node->op == Op::Block; });
      use.erase(use.begin(), block.base());
      if (!follow(use)) return std::nullopt;
    }
    if (!columns.empty() && columns.size() != code_.typeOf(source_).fields.size())
      return std::nullopt;
    for (const Path& own : find(statement, Op::Declare))
      if (const auto part = wholeSide(own.back()->parts[0]);
          part && code_.nameOf(part->variable).empty() && dealing_.sides.erase(*part))
        dealing_.sides.insert({own.back()->index});
    if (!areOnlyFilled(statement) || (depth_ > 0 && !leaveThroughReturns(statement)))
      return std::nullopt;
    if (std::ranges::count(dealing_.sides, source_, &Side::variable)) return std::nullopt;
    dealing_.adds &= !std::ranges::all_of(dealing_.sides, [&](const Side& side) {
      return side.variable == result || clears(statement, side, UINT32_MAX);
    });
    return dealing_;
  }

private:
  bool add(const std::optional<Sides>& sides) {
    if (sides) dealing_.sides.insert(sides->begin(), sides->end());
    return sides.has_value();
  }

  /// Follows one use outwards, to the sides in which its rows end up.
  bool follow(const Path& use) {
    bool isTaken = false;
    const std::string column = fieldIn(use);
    for (std::size_t i = use.size() - 1 - !column.empty(); i-- > 0;) {
      const Node& node = *use[i];
      const auto position = static_cast<Variable>(use[i + 1] - node.parts.data());
      const bool isPointer = code_.definition.unit->types[node.type].kind == ir::TypeKind::Pointer;
      if (passesOn(node) || (isPointer && node.op == Op::Binary) ||
          code_.hasOnly(node, {"begin", "end"}))
        continue;
      if (isTaken) return store(use, i, column);
      if (node.op == Op::Call || code_.effectsAmong(node, {"partition", "shuffle", "permutation"}))
        return column.empty() && followCall(use, i, position);
      isTaken = (node.op == Op::Index && position == 0) || isCut(code_, node, dealing_.axes);
      if (!isTaken) break;
      if (node.op == Op::Model && code_.changedBy(node) == Variables{0})
        return add(sidesAt(node.parts[0], column));
    }
    return false;
  }

  /// The node at `i` gets rows that were taken from the source.
  bool store(const Path& use, std::size_t i, const std::string& column) {
    const Node& node = *use[i];
    const std::size_t position = use[i + 1] - node.parts.data();
    if (node.op == Op::Declare) return column.empty() && add(Sides{{node.index}});
    if (const auto field = fieldAt(code_, node, position))
      return column.empty() && unpack(use, i, {*field});
    const bool appends = code_.hasOnly(node, {"append", "size"});
    dealing_.adds |= appends;
    return position == 1 &&
           (appends || (node.op == Op::Assign && node.operation == ir::Operator::None)) &&
           add(sidesAt(node.parts[0], column));
  }

  /// The node at `i` is a record, and these fields of it are sides.
  bool unpack(const Path& use, std::size_t i, const std::set<std::string>& fields) {
    while (i > 0 && passesOn(*use[i - 1])) --i;
    if (i == 0) return false;
    const Node& user = *use[i - 1];
    const bool assigns =
        user.op == Op::Assign && user.operation == ir::Operator::None && use[i] == &user.parts[1];
    for (const std::string& field : fields) {
      std::optional<Side> side;
      if (user.op == Op::Declare) side = {user.index, field};
      if (user.op == Op::Return && depth_ > 0) side = {result, field};
      if (assigns && user.parts[0].op == Op::Local) side = {user.parts[0].index, field};
      // `std::tie(train, test) = ...`
      for (std::size_t k = 0; assigns && k < user.parts[0].parts.size(); ++k)
        if (fieldAt(code_, user.parts[0], k) == field) side = wholeSide(user.parts[0].parts[k]);
      if (!side) return false;
      dealing_.sides.insert(*side);
    }
    return true;
  }

  /// What a library's split does with argument `position`, in the model's own variables.
  Dealing inModel(const Node& call, Variable position) const {
    Dealing dealing;
    const Node& effects = code_.effectsOf(call);
    for (const Path& path : find(effects, Op::Assign)) {
      const Node& assignment = *path.back();
      std::optional<Side> side = wholeSide(assignment.parts[0]);
      if (!side || rootOf(assignment.parts[1]) != position) continue;
      if (!side->field.empty() && wholeSide(effects.parts.back()) == Side{side->variable})
        side->variable = result;
      dealing.sides.insert(*side);
      addAxes(assignment, dealing.axes);
    }
    return dealing;
  }

  bool followCall(const Path& use, std::size_t i, Variable position) {
    const Node& call = *use[i];
    std::optional<Dealing> inner;
    if (call.op == Op::Model) {
      inner = inModel(call, position);
      // A shuffle that returns its rows would leave a copy of the table behind.
      if (i > 0 && !code_.effectsAmong(call, {"partition"})) return false;
    } else if (const ir::Definition callee = code_.program.function(call.name);
               callee && call.index == ir::Direct && !callee.function->hasErrors &&
               depth_ < deepestHelper) {
      const Code code{callee, code_.program, code_.catalog};
      inner = Dealer(code, position, depth_ + 1).of(callee.function->body);
    }
    if (!inner) return false;
    std::set<std::string> returned;
    for (const Side& side : std::exchange(inner->sides, {})) {
      if (side.variable == result) {
        returned.insert(side.field);
        continue;
      }
      auto passed =
          side.variable < call.parts.size() ? wholeSide(call.parts[side.variable]) : std::nullopt;
      if (!passed || (!passed->field.empty() && !side.field.empty())) return false;
      passed->field += side.field;
      if (call.op != Op::Model || *passed != Side{source_}) inner->sides.insert(*passed);
    }
    const bool isStatement = i == 0;
    dealing_.merge(std::move(*inner));
    return returned.empty() ? isStatement || call.op == Op::Model : unpack(use, i, returned);
  }

  /// Whether the use only gives a side its rows or its size, or returns it.
  bool fills(const Path& use) const {
    if (code_.onlySizes(use)) return true;
    for (std::size_t i = use.size() - 1; i-- > 0;) {
      const Node& node = *use[i];
      const bool isTarget = use[i + 1] == node.parts.data();
      if (node.op == Op::Return) return depth_ > 0;
      if ((node.op == Op::Assign || node.op == Op::Call || node.op == Op::Model) &&
          code_.touches(node, source_))
        return isTarget || node.op != Op::Assign;
      if (!isTarget && node.op != Op::Choose && node.op != Op::List) return false;
    }
    return false;
  }

  bool areOnlyFilled(const Node& statement) {
    Sides& sides = dealing_.sides;
    // `Table& side = i < cut ? train : test;` stands for both.
    std::set<const Node*> aliases;
    for (const Path& own : find(statement, Op::Declare))
      if (const Node& alias = *own.back(); sides.contains({alias.index}) &&
                                           code_.typeOf(alias.index).reference &&
                                           holderOf(code_, alias.index) == alias.index) {
        const Node& choice = alias.parts[0];
        if (choice.op != Op::Choose || !wholeSide(choice.parts[1]) || !wholeSide(choice.parts[2]))
          return false;
        aliases.insert(&alias);
        add(sidesAt(choice, ""));
      }
    for (const Side& side : sides)
      for (const Path& use : usesOf(statement, side.variable)) {
        const bool isOther =
            !side.field.empty() && !fieldIn(use).empty() && fieldIn(use) != side.field;
        const bool isAliased = std::ranges::any_of(use, [&](const Node* node) {
          return aliases.contains(node) && !std::ranges::count(use, node->parts[0].parts.data());
        });
        if (!isOther && !isAliased && !fills(use)) return false;
      }
    for (const Node* alias : aliases) sides.erase({alias->index});
    return true;
  }

  /// The field of the result that a `return` gives the side.
  std::optional<std::string> returnedAs(const Node& value, const Side& side) const {
    if (value.op == Op::Local && value.index == side.variable && !side.field.empty())
      return side.field;
    for (std::size_t i = 0; i < value.parts.size(); ++i)
      if (wholeSide(bare(value.parts[i])) == side) return fieldAt(code_, value, i);
    return std::nullopt;
  }

  /// A helper's own variables are sides only if every `return` hands them over in the same place.
  bool leaveThroughReturns(const Node& body) {
    for (const Side& side : Sides(dealing_.sides)) {
      if (side.variable == result) continue;
      if (side.variable < code_.definition.function->parameters) {
        if (!code_.typeOf(side.variable).reference) return false;
        continue;
      }
      std::set<std::optional<std::string>> fields;
      for (const Path& exit : find(body, Op::Return))
        if (const Node& value = bare(exit.back()->parts[0]); !find(value, Op::Local).empty())
          fields.insert(returnedAs(value, side));
      const auto& field = fields.size() == 1 ? *fields.begin() : std::nullopt;
      if (!field || !isBlank(code_, *declarationIn(body, side.variable), source_)) return false;
      dealing_.sides.erase(side);
      dealing_.sides.insert({result, *field});
    }
    return true;
  }

  const Code& code_;
  const Variable source_;
  const int depth_;
  Dealing dealing_;
};

bool startsEmpty(const Code& code, const Side& side, std::uint32_t offset, bool adds, int depth) {
  const ir::Function& function = *code.definition.function;
  const Node* own = declarationIn(function.body, side.variable);
  if (own && own->where.end <= offset && !isBlank(code, *own, std::nullopt)) return false;
  Path first;
  for (const Path& use : usesOf(function.body, side.variable)) {
    if (!side.field.empty() && !fieldIn(use).empty() && fieldIn(use) != side.field) continue;
    if (use.back()->where.begin < offset && !code.onlySizes(use)) return false;
    if (use.back()->where.begin >= offset && first.empty()) first = use;
  }
  if (!adds || (own && own->where.end > offset)) return true;
  // Outwards from the split: a loop would bring back the rows of its last round.
  for (auto node = first.rbegin(); node != first.rend(); ++node) {
    if ((*node)->where.begin >= offset) continue;
    if (clears(**node, side, offset) || declarationIn(**node, side.variable)) return true;
    if ((*node)->op == Op::Loop) return false;
  }
  if (depth >= deepestHelper) return false;
  bool isCalled = false;
  for (const ir::Definition& caller : functionsOf(code.program))
    for (const Path& path : find(caller.function->body, Op::Call)) {
      const Node& call = *path.back();
      if (call.name != function.key) continue;
      auto passed =
          side.variable < call.parts.size() ? wholeSide(call.parts[side.variable]) : std::nullopt;
      if (passed) passed->field += side.field;
      if (!passed || !startsEmpty({caller, code.program, code.catalog}, *passed, call.where.begin,
                                  true, depth + 1))
        return false;
      isCalled = true;
    }
  return isCalled;
}

} // namespace

void Dealing::merge(Dealing other) {
  sides.merge(other.sides);
  axes.merge(other.axes);
  adds |= other.adds;
}

std::optional<Dealing> dealingOf(const Code& code, const Node& statement, Variable source) {
  return Dealer(code, source, 0).of(statement);
}

Variable holderOf(const Code& code, Variable variable) {
  const Node* own = declarationIn(code.definition.function->body, variable);
  const std::optional<Side> part = own ? wholeSide(own->parts[0]) : std::nullopt;
  return part && code.nameOf(part->variable).empty() ? part->variable : variable;
}

const ir::Type* typeOf(const Code& code, const Side& side) {
  const ir::Type& whole = code.typeOf(side.variable);
  if (side.field.empty()) return &whole;
  const auto field = std::ranges::find(whole.fields, side.field, &ir::Field::name);
  return field == whole.fields.end() ? nullptr : &code.definition.unit->types[field->type];
}

bool startsEmpty(const Code& code, const Side& side, std::uint32_t offset, bool adds) {
  return startsEmpty(code, side, offset, adds, 0);
}

} // namespace leakproof::fix
