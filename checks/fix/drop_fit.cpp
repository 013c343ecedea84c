// The repair of a second fit, on held-out rows: keep the first.
#include "checks/fix/scene.h"

#include <algorithm>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

/// `object.method(table, constants...)`, which changes the object alone.
struct Fit {
  Variable object = 0;
  Variable table = 0;
};

std::optional<Fit> asFit(const Code& code, const Node& statement) {
  const std::vector<Node>& parts = statement.parts;
  if ((statement.op != Op::Model && statement.op != Op::Call) || parts.size() < 2 ||
      parts[0].op != Op::Local || parts[1].op != Op::Local ||
      outerVariables(statement).size() != 2 ||
      code.writtenBy(statement) != Variables{parts[0].index})
    return std::nullopt;
  return Fit{parts[0].index, parts[1].index};
}

bool haveSameColumns(const Scene& scene, Variable first, Variable second) {
  const flow::Deps others = scene.rowsOf(first);
  return scene.code.holdAlike(first, second) &&
         std::ranges::all_of(scene.rowsOf(second).cells(), [&](const flow::Cell& cell) {
           return std::ranges::any_of(others.cells(), [&](const flow::Cell& other) {
             return scene.facts.rows->shareColumn(cell, other, false);
           });
         });
}

/// The names of the calls that are made on the object. Any other use has the empty name.
std::set<std::string> callsOn(const Node& statement, Variable object) {
  std::set<std::string> names;
  for (const Path& use : usesOf(statement, object))
    names.insert(use.size() > 1 ? use[use.size() - 2]->name : "");
  return names;
}

} // namespace

std::vector<Edit> dropFit(const Scene& scene) {
  const Code& code = scene.code;
  const std::vector<Node>& statements = scene.block.parts;
  const Node& second = statements[scene.first];
  const std::optional<Fit> dropped = asFit(code, second);
  const std::optional<Range> range = scene.text.statementAt(second.where);
  if (!dropped || !range) return {};

  std::optional<Fit> kept;
  std::size_t at = scene.first;
  while (!kept && at-- > 0) {
    kept = statements[at].name == second.name ? asFit(code, statements[at]) : std::nullopt;
    if (kept && (!scene.holdsOnly(kept->table, scene.evaluation.trainingRows) ||
                 !haveSameColumns(scene, kept->table, dropped->table) ||
                 code.typeOf(kept->object).name != code.typeOf(dropped->object).name))
      kept.reset();
  }
  if (!kept || scene.text.hasDirective({statements[at].where.begin, range->end})) return {};

  // Until the held-out rows are transformed, the first fit may only be applied.
  const auto next = std::find_if(
      statements.begin() + static_cast<std::ptrdiff_t>(scene.first) + 1, statements.end(),
      [&](const Node& statement) { return !usesOf(statement, dropped->object).empty(); });
  if (next == statements.end() || !code.touches(*next, dropped->table)) return {};
  const std::set<std::string> applying = callsOn(*next, dropped->object);
  const bool isSameObject = kept->object == dropped->object;
  for (std::size_t i = at + 1; i < (isSameObject ? scene.first : statements.size()); ++i)
    if (applying.contains(second.name) ||
        !std::ranges::includes(applying, callsOn(statements[i], kept->object)) ||
        (i > scene.first && callsOn(statements[i], dropped->object).contains(second.name)))
      return {};

  // A comment on the line stays, in the statement's place.
  const std::size_t gap = scene.text.trailingComment(*range).find('/');
  std::vector<Edit> edits{
      gap == std::string::npos
          ? scene.text.removal(*range)
          : scene.text.replacement({range->begin, range->end + static_cast<std::uint32_t>(gap)},
                                   "")};
  if (isSameObject) return edits;
  if (!scene.seesEveryUse(dropped->object, range->end) ||
      usesOf(code.definition.function->body, dropped->object).size() !=
          usesOf(scene.block, dropped->object).size() ||
      code.typeOf(dropped->object).reference)
    return {};
  for (const Path& use : usesOf(scene.block, dropped->object)) {
    const ir::Location& where = use.back()->where;
    if (where.inMacro || where.begin < range->begin) return {};
    if (where.begin >= range->end)
      edits.push_back(scene.text.replacement({where.begin, where.end}, code.nameOf(kept->object)));
  }
  return edits;
}

} // namespace leakproof::fix
