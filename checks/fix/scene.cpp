#include "checks/fix/scene.h"

#include <algorithm>
#include <map>

namespace leakproof::fix {

using ir::Node;
using ir::Op;

bool Scene::seesEveryUse(Variable variable, std::uint32_t begin) const {
  const std::vector<Path> uses = usesOf(block, variable);
  return std::ranges::all_of(
      text.mentions(code.nameOf(variable), {begin, block.where.end}), [&](std::uint32_t at) {
        return std::ranges::any_of(uses,
                                   [&](const Path& use) { return use.back()->where.begin == at; });
      });
}

std::optional<std::string> Scene::renamed(const Node& root, Range range, const Variables& variables,
                                          const std::string& name) const {
  std::map<std::uint32_t, std::uint32_t, std::greater<>> words;
  for (const Variable variable : variables)
    for (const Path& use : usesOf(root, variable)) {
      const ir::Location& where = use.back()->where;
      if (where.begin < range.begin || where.end > range.end ||
          text.between({where.begin, where.end}) != code.nameOf(variable))
        return std::nullopt;
      words.emplace(where.begin, where.end);
    }
  // A loop's own variable must not take the new name over.
  for (const Path& own : find(root, ir::Op::Declare))
    if (code.nameOf(own.back()->index) == name) return std::nullopt;
  std::string result = text.between(range);
  for (const auto& [begin, end] : words) result.replace(begin - range.begin, end - begin, name);
  return result;
}

bool Scene::hasAlias(Variable variable, std::uint32_t offset) const {
  return std::ranges::any_of(
      usesOf(code.definition.function->body, variable),
      [&](const Path& use) { return use.back()->where.begin < offset && code.makesAlias(use); });
}

std::optional<FitCall> asFitCall(const Code& code, const Node& statement) {
  const std::vector<Node>& parts = statement.parts;
  if ((statement.op != Op::Model && statement.op != Op::Call) || parts.size() < 2 ||
      parts[0].op != Op::Local || parts[1].op != Op::Local ||
      outerVariables(statement).size() != 2 ||
      code.writtenBy(statement) != Variables{parts[0].index})
    return std::nullopt;
  return FitCall{parts[0].index, parts[1].index};
}

std::string doubtAboutUse(const Code& code, const Node& statement, const ir::Type& table,
                          Subject subject) {
  const Variables written = code.writtenBy(statement);
  Variables tables = outerVariables(statement);
  tables.insert(written.begin(), written.end());
  std::erase_if(tables, [&](Variable each) { return !code.holdAlike(code.typeOf(each), table); });
  for (const Variable each : tables) {
    if (written.contains(each) && (subject.cut || tables.size() > 1))
      subject.output = each;
    else if (!subject.cut)
      subject.table = each;
  }
  return doubtAbout(code, statement, Duty::Transform, subject);
}

} // namespace leakproof::fix
