#include "checks/fix/fixes.h"

#include "checks/fix/scene.h"

#include <algorithm>

namespace leakproof::fix {
namespace {

using ir::Node;

Path pathWithin(const Node& root, const Node& target) {
  for (Path& path : find(root, target.op))
    if (path.back() == &target) return std::move(path);
  return {};
}

std::vector<Edit> fixFor(const Finding& finding, const flow::Facts& facts,
                         const flow::Program& program, const models::Catalog& catalog) {
  const flow::UsingStore inUse(*facts.store);
  const flow::Leak& leak = facts.leaks[finding.leaks[0]];
  const flow::Evaluation& evaluation = facts.evaluations[leak.evaluation];
  const flow::Site& anchor = flow::trace().sites[flow::anchorOf(leak.faults[0], evaluation.split)];
  if (leak.fits.empty() || !anchor.node || anchor.function->hasErrors) return {};
  const Path path = pathWithin(anchor.function->body, *anchor.node);
  const auto block = std::find_if(path.rbegin(), path.rend(), [](const Node* node) {
    return node->op == ir::Op::Block && node->index == ir::Braced;
  });
  if (block == path.rend() || block == path.rbegin() || (*block)->where.inMacro) return {};
  const Scene scene{{{anchor.unit, anchor.function}, program, catalog},
                    Text(anchor.unit->files[(*block)->where.file]),
                    facts,
                    evaluation,
                    anchor.caller,
                    **block,
                    static_cast<std::size_t>(*(block - 1) - (*block)->parts.data())};
  return finding.check == "fit-on-test" ? dropFit(scene) : moveFit(scene);
}

} // namespace

bool Scene::holdsFault(const Node& statement) const {
  for (const flow::Leak& leak : facts.leaks)
    for (const flow::SiteId fault : leak.faults)
      for (const flow::SiteId site : flow::pathTo(fault))
        if (!leak.fits.empty() && !pathWithin(statement, *flow::trace().sites[site].node).empty())
          return true;
  return false;
}

flow::Deps Scene::rowsOf(Variable variable) const {
  const auto holdings = flow::trace().holdings.find(frame);
  if (holdings == flow::trace().holdings.end()) return {};
  const std::string& name = code.nameOf(variable);
  flow::Deps rows;
  std::set<std::string> seen;
  for (const flow::Holding& holding : holdings->second) {
    if (holding.name != name && !holding.name.starts_with(name + ".")) continue;
    if (!seen.insert(holding.name).second) return {};
    rows |= holding.rows;
  }
  return rows;
}

bool Scene::holdsOnly(Variable variable, flow::Deps rows) const {
  return !flow::holdersOf(rows, {{code.nameOf(variable), rowsOf(variable)}}, *facts.rows).empty();
}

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

bool collide(const std::vector<Edit>& first, const std::vector<Edit>& second) {
  return std::ranges::any_of(first, [&](const Edit& a) {
    return std::ranges::any_of(second, [&](const Edit& b) {
      return a.where.file == b.where.file &&
             (a.where.begin == b.where.begin ||
              (a.where.begin < b.where.end && b.where.begin < a.where.end));
    });
  });
}

void addFixes(Analysis& analysis, const flow::Program& program, const models::Catalog& catalog) {
  for (Finding& finding : analysis.findings) {
    if (finding.leaks.empty() ||
        (finding.check != "fit-before-split" && finding.check != "fit-on-test"))
      continue;
    std::vector<Edit> edits =
        fixFor(finding, *analysis.pipelines[finding.pipeline].facts, program, catalog);
    if (std::ranges::none_of(analysis.findings,
                             [&](const Finding& other) { return collide(other.fix, edits); }))
      finding.fix = std::move(edits);
  }
}

} // namespace leakproof::fix
