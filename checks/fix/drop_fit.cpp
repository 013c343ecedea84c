// The repair of a second fit, on held-out rows: keep the first.
#include "checks/fix/reach.h"
#include "checks/fix/scene.h"

#include <algorithm>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

/// Whether the tables have the same columns, so that one is not the labels of the other's side.
bool arePartners(const Scene& scene, std::size_t from, Variable first, Variable second) {
  const Code& code = scene.code;
  if (!code.holdAlike(first, second)) return false;
  std::map<Variable, Sides> dealt;
  Variables alike;
  for (std::size_t i = 0; i < scene.block.parts.size(); ++i)
    for (const Variable each : outerVariables(scene.block.parts[i])) {
      if (!code.holdAlike(each, first)) continue;
      if (i >= from)
        alike.insert(each);
      else if (auto dealing = dealingOf(code, scene.block.parts[i], each))
        dealt[each].merge(dealing->sides);
    }
  // A transform may write to a table of its own.
  for (std::size_t i = from; i < scene.block.parts.size(); ++i)
    if (const Node& each = scene.block.parts[i];
        code.touches(each, first) || code.touches(each, second))
      for (const Variable output : code.writtenBy(each))
        if (output != first && output != second) alike.erase(output);
  return alike == Variables{first, second} || std::ranges::any_of(dealt, [&](const auto& source) {
           return source.second.contains({first}) && source.second.contains({second});
         });
}

/// The first fit now serves both sides, and the second no longer runs.
std::string doubtAboutSharing(const Scene& scene, std::size_t at, FitCall kept, FitCall dropped,
                              int axis) {
  const Code& code = scene.code;
  const std::vector<Node>& statements = scene.block.parts;
  std::string doubt =
      doubtAbout(code, statements[at], Duty::Fit, {.table = kept.table, .axis = axis});
  if (doubt.empty())
    doubt = doubtAbout(code, statements[scene.first], Duty::Fit,
                       {.table = dropped.table, .axis = axis});
  for (std::size_t i = at + 1; i < statements.size() && doubt.empty(); ++i) {
    const Variables used = outerVariables(statements[i]);
    if (i > scene.first && statements[i].name == statements[at].name &&
        used.contains(dropped.object))
      break;
    if (i != scene.first && (used.contains(kept.object) || used.contains(dropped.object)))
      doubt = doubtAboutUse(code, statements[i], code.typeOf(kept.table), {.axis = axis});
  }
  return doubt;
}

/// The names of the calls that are made on the object. Any other use has the empty name.
std::set<std::string> callsOn(const Node& statement, Variable object) {
  std::set<std::string> names;
  for (const Path& use : usesOf(statement, object))
    names.insert(use.size() > 1 ? use[use.size() - 2]->name : "");
  return names;
}

} // namespace

Repair dropFit(const Scene& scene) {
  const Code& code = scene.code;
  const std::vector<Node>& statements = scene.block.parts;
  const Node& second = statements[scene.first];
  const std::optional<FitCall> dropped = asFitCall(code, second);
  const std::optional<Range> range = scene.text.statementAt(second.where);
  if (!dropped) return declined("the fit is not a call that does nothing but fit an object");
  if (!range) return declined(hiddenByPreprocessor);

  std::optional<FitCall> kept;
  std::size_t at = scene.first;
  while (!kept && at-- > 0) {
    kept = statements[at].name == second.name ? asFitCall(code, statements[at]) : std::nullopt;
    if (kept &&
        (code.typeOf(kept->object).name != code.typeOf(dropped->object).name ||
         !arePartners(scene, at, kept->table, dropped->table) ||
         trainedOn(code, scene.pipeline,
                   {{&statements[at], Side{kept->table}}, {&second, Side{dropped->table}}}) != 0))
      kept.reset();
  }
  if (!kept) return declined("the block has no earlier fit on the training rows to keep");
  if (scene.text.hasDirective({statements[at].where.begin, range->end}))
    return declined(hiddenByPreprocessor);
  constexpr std::string_view otherUse =
      "the fitted object has other uses than to transform the sides";
  if (scene.hasAlias(kept->object, UINT32_MAX) || scene.hasAlias(dropped->object, UINT32_MAX))
    return declined(otherUse);

  // Until the held-out rows are transformed, the first fit may only be applied.
  const auto next = std::find_if(
      statements.begin() + static_cast<std::ptrdiff_t>(scene.first) + 1, statements.end(),
      [&](const Node& statement) { return !usesOf(statement, dropped->object).empty(); });
  if (next == statements.end() || !code.touches(*next, dropped->table)) return declined(otherUse);
  const std::set<std::string> applying = callsOn(*next, dropped->object);
  const bool isSameObject = kept->object == dropped->object;
  for (std::size_t i = at + 1; i < (isSameObject ? scene.first : statements.size()); ++i)
    if (applying.contains(second.name) ||
        !std::ranges::includes(applying, callsOn(statements[i], kept->object)) ||
        (i > scene.first && callsOn(statements[i], dropped->object).contains(second.name)))
      return declined(otherUse);

  // No split need be in sight to say along which axis the rows lie.
  if (const std::string doubt = doubtAboutSharing(scene, at, *kept, *dropped, 0);
      !doubt.empty() && !doubtAboutSharing(scene, at, *kept, *dropped, 1).empty())
    return declined(doubt);

  // A comment on the line stays, in the statement's place.
  const std::size_t gap = scene.text.trailingComment(*range).find('/');
  std::vector<Edit> edits{
      gap == std::string::npos
          ? scene.text.removal(*range)
          : scene.text.replacement({range->begin, range->end + static_cast<std::uint32_t>(gap)},
                                   "")};
  if (isSameObject) return {edits};
  for (const Path& own : find(scene.block, Op::Declare))
    if (own.back()->index != kept->object &&
        code.nameOf(own.back()->index) == code.nameOf(kept->object))
      return declined("another variable has the name of the first fit");
  if (!scene.seesEveryUse(dropped->object, range->end) ||
      usesOf(code.definition.function->body, dropped->object).size() !=
          usesOf(scene.block, dropped->object).size() ||
      code.typeOf(dropped->object).reference)
    return declined(otherUse);
  for (const Path& use : usesOf(scene.block, dropped->object)) {
    const ir::Location& where = use.back()->where;
    if (where.inMacro || where.begin < range->begin) return declined(otherUse);
    if (where.begin >= range->end)
      edits.push_back(scene.text.replacement({where.begin, where.end}, code.nameOf(kept->object)));
  }
  return {edits};
}

} // namespace leakproof::fix
