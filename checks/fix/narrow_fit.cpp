// The repair of a fit on a whole table whose sides are then transformed one by one: fit on the
// rows that the training side's transform is given.
#include "checks/fix/reach.h"
#include "checks/fix/scene.h"

#include <algorithm>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

/// A statement that uses the fit, and the rows that it hands to it.
struct Use {
  const Node* statement = nullptr;
  /// A cut of the table, or a variable that was dealt from it. Null if there is neither.
  const Node* rows = nullptr;
};

class Narrower {
public:
  Narrower(const Scene& scene, FitCall fit)
      : scene_(scene), code_(scene.code), statements_(scene.block.parts), fit_(fit) {}

  std::optional<Repair> repair() {
    findSplit();
    std::vector<Use> uses;
    std::vector<Candidate> candidates;
    for (std::size_t i = scene_.first + 1; i < statements_.size(); ++i) {
      if (usesOf(statements_[i], fit_.object).empty()) continue;
      const Node* rows = rowsIn(statements_[i]);
      if (uses.empty() && !rows) return std::nullopt;
      uses.push_back({&statements_[i], rows});
      if (!rows) continue;
      candidates.push_back({rows});
      // A side that is transformed in place trains the model under its own name.
      if (rows->op == Op::Local) candidates.back().side = Side{rows->index};
    }
    if (candidates.size() < 2) return std::nullopt;
    const std::optional<std::size_t> training = trainedOn(code_, scene_.pipeline, candidates);
    if (!training) return declined(trainingUnknown);
    if (split_.axes.size() > 1) return declined("the split also cuts columns");
    const Node& rows = *candidates[*training].node;
    if (const std::string obstacle = obstacleTo(rows, uses); !obstacle.empty())
      return declined(obstacle);
    const ir::Location& table = statements_[scene_.first].parts[1].where;
    return Repair{{scene_.text.replacement(
        {table.begin, table.end}, scene_.text.between({rows.where.begin, rows.where.end}))}};
  }

private:
  /// The sides that were dealt before the fit, and still are as the table was then and is now.
  void findSplit() {
    for (std::size_t i = 0; i < scene_.first; ++i) {
      const Node& statement = statements_[i];
      const bool touchesTable = code_.touches(statement, fit_.table);
      if (auto dealing = touchesTable ? dealingOf(code_, statement, fit_.table) : std::nullopt) {
        split_.merge(std::move(*dealing));
        continue;
      }
      const auto isTouched = [&](const Side& side) {
        return code_.touches(statement, side.variable);
      };
      if (touchesTable || std::ranges::any_of(split_.sides, isTouched)) split_ = {};
    }
  }

  /// The argument, of the table's own type, that a call on the fitted object is given.
  const Node* rowsIn(const Node& statement) {
    const std::vector<Path> uses = usesOf(statement, fit_.object);
    if (uses.size() != 1 || uses[0].size() < 2) return nullptr;
    const Node& call = *uses[0][uses[0].size() - 2];
    if ((call.op != Op::Call && call.op != Op::Model) || call.parts.size() < 2) return nullptr;
    const Node& argument = call.parts[1];
    if (!code_.holdAlike(code_.definition.unit->types[argument.type], code_.typeOf(fit_.table)))
      return nullptr;
    const Node* inner = &argument;
    while (inner->op == Op::Convert) inner = &inner->parts[0];
    if (inner->op == Op::Local) return split_.sides.contains({inner->index}) ? inner : nullptr;
    // Dealt to a side, the argument must be whole rows of the table and nothing else.
    const Node side{.op = Op::Declare, .index = fit_.object, .parts = {argument}};
    std::optional<Dealing> dealing = dealingOf(code_, side, fit_.table);
    if (!dealing || dealing->sides.empty()) return nullptr;
    split_.axes.merge(dealing->axes);
    return &argument;
  }

  /// Whether the expression can stand at the fit, and has the same value there.
  bool isSameAtFit(const Node& rows) const {
    for (const Op op : {Op::Call, Op::Invoke, Op::Unknown, Op::Global, Op::Assign, Op::Function})
      if (!find(rows, op).empty()) return false;
    for (const Path& call : find(rows, Op::Model))
      if (code_.effectsAmong(*call.back(), {"draw", "random", "permutation", "read"})) return false;
    const Variables inputs = outerVariables(rows);
    for (std::size_t i = scene_.first + 1;
         i < statements_.size() && statements_[i].where.begin <= rows.where.begin; ++i) {
      // A constant leaves no variable in the IR, only its name in the text.
      for (const Path& own : find(statements_[i], Op::Declare))
        if (!scene_.text
                 .mentions(code_.nameOf(own.back()->index), {rows.where.begin, rows.where.end})
                 .empty())
          return false;
      if (statements_[i].where.end > rows.where.begin) break;
      for (const Variable each : code_.writtenBy(statements_[i]))
        if (inputs.contains(each)) return false;
    }
    return std::ranges::none_of(
        inputs, [&](Variable each) { return scene_.hasAlias(each, rows.where.begin); });
  }

  std::string obstacleTo(const Node& rows, const std::vector<Use>& uses) const {
    const Node& fit = statements_[scene_.first];
    if (fit.parts[1].where.inMacro || rows.where.inMacro || !scene_.text.statementAt(fit.where) ||
        scene_.text.hasDirective({fit.where.begin, rows.where.end}))
      return std::string(hiddenByPreprocessor);
    if (!isSameAtFit(rows)) return "the training rows are not yet known at the fit";
    if (!declarationIn(scene_.block, fit_.object) || scene_.hasAlias(fit_.object, UINT32_MAX) ||
        !scene_.seesEveryUse(fit_.object, fit.where.begin))
      return "other code may see the fit";
    const int axis = split_.axes.empty() ? 0 : *split_.axes.begin();
    std::string doubt = doubtAbout(code_, fit, Duty::Fit, {.table = fit_.table, .axis = axis});
    for (const auto& [statement, given] : uses) {
      if (!doubt.empty() || (statement->name == fit.name && asFitCall(code_, *statement))) break;
      const Node* cut = given && given->op != Op::Local ? given : nullptr;
      doubt =
          doubtAboutUse(code_, *statement, code_.typeOf(fit_.table), {.cut = cut, .axis = axis});
    }
    return doubt;
  }

  const Scene& scene_;
  const Code& code_;
  const std::vector<Node>& statements_;
  const FitCall fit_;
  Dealing split_;
};

} // namespace

std::optional<Repair> narrowFit(const Scene& scene) {
  const std::optional<FitCall> fit = asFitCall(scene.code, scene.block.parts[scene.first]);
  return fit ? Narrower(scene, *fit).repair() : std::nullopt;
}

} // namespace leakproof::fix
