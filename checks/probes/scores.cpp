#include "checks/probes/scores.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::probes {
namespace {

using namespace flow;
using ir::Node;
using ir::Op;
using ir::Operator;

/// Two mark runs and rounds, and two are the sides of folds that are made inside the probe.
constexpr int probesAfterAScore = 4;

const Meeting* meetingOf(const Evaluation& evaluation) {
  const auto found = std::ranges::find(trace().meetings, evaluation.time, &Meeting::time);
  return found == trace().meetings.end() ? nullptr : &*found;
}

bool hasEffects(const Node& node) {
  return node.op == Op::Assign || node.op == Op::Swap ||
         std::ranges::any_of(node.parts, hasEffects);
}

/// Of `label == 1` or `!label`, the label.
const Node& subjectOf(const Node& test) {
  if (test.op == Op::Convert || (test.op == Op::Unary && test.operation == Operator::Not))
    return subjectOf(test.parts[0]);
  if (test.op != Op::Binary ||
      (test.operation != Operator::Equal && test.operation != Operator::NotEqual))
    return test;
  return test.parts[test.parts[0].op == Op::Number];
}

class ScorePlacer {
public:
  ScorePlacer(const Evaluation& evaluation, const Meeting& meeting, Editor& editor)
      : evaluation_(evaluation), meeting_(meeting), editor_(editor),
        site_(trace().sites[pathTo(evaluation.score).back()]), node_(*site_.node) {}

  /// Writes nothing unless it succeeds.
  bool place(int probe, const models::Catalog& catalog);
  Comparison comparison() const;
  bool makesFolds() const { return makesFolds_; }

private:
  bool isInLibrary() const { return trace().sites[evaluation_.score].inModel; }
  /// Which of the meeting's two sides is the truth.
  std::size_t truthSide() const {
    const auto lessonsIn = [&](Deps side) {
      return std::ranges::count_if(side.learned(), [&](SummaryId id) {
        return evaluation_.prediction.knows(id) && !evaluation_.truth.knows(id);
      });
    };
    return lessonsIn(meeting_.first) >= lessonsIn(meeting_.second);
  }
  std::string guard() { return editor_.guarded(probe_, site_.caller); }
  std::string textOf(const Node& node) {
    std::string_view text = editor_.textOf(*site_.unit, node.where);
    if (isArrow(node)) text.remove_suffix(2);
    return fmt::format("({})", text);
  }
  /// The object of a call through a smart pointer is written `pointer->`.
  bool isArrow(const Node& node) { return editor_.textOf(*site_.unit, node.where).ends_with("->"); }
  bool wrapOperands(const Node& first, const Node& second);
  bool placeInLogic();
  bool placeInLibrary(const models::Catalog& catalog);
  void markRounds();

  const Evaluation& evaluation_;
  const Meeting& meeting_;
  Editor& editor_;
  const Site& site_;
  const Node& node_;
  int probe_ = 0;
  bool makesFolds_ = false;
};

bool ScorePlacer::wrapOperands(const Node& first, const Node& second) {
  if (!Editor::canWrap(first) || !Editor::canWrap(second) ||
      first.where.begin == second.where.begin || isArrow(first))
    return false;
  for (const Node* operand : {&first, &second})
    editor_.wrap(*site_.unit, *operand,
                 fmt::format("::leakproof_probe::seen({}, ::leakproof_probe::Side::{}, ", guard(),
                             (operand == &second) == truthSide() ? "Truth" : "Prediction"));
  return true;
}

/// `&&` may skip its second operand, so both are read beforehand.
bool ScorePlacer::placeInLogic() {
  const Node& truth = subjectOf(node_.parts[truthSide()]);
  const Node& prediction = subjectOf(node_.parts[1 - truthSide()]);
  if (hasEffects(node_) || !Editor::canWrap(node_) || !Editor::canWrap(truth) ||
      !Editor::canWrap(prediction))
    return false;
  // `p < 0.5` stands for the lower class.
  const auto asClass = [&](const Node& test) {
    const bool isBelow = test.op == Op::Binary && (test.operation == Operator::Less ||
                                                   test.operation == Operator::LessEqual);
    return (isBelow ? "!" : "") + textOf(test);
  };
  editor_.wrap(*site_.unit, node_,
               fmt::format("(::leakproof_probe::compared({}, {}, {}), ", guard(), asClass(truth),
                           asClass(prediction)));
  return true;
}

bool ScorePlacer::placeInLibrary(const models::Catalog& catalog) {
  if (node_.parts.empty() || hasEffects(node_) || !Editor::canWrap(node_)) return false;
  const bool isMethod = catalog.call(node_.index).form == models::Form::Method;
  const bool hasHiddenFolds =
      evaluation_.folds &&
      pathTo(trace().loops[evaluation_.folds->key]).back() == pathTo(evaluation_.score).back();
  if (hasHiddenFolds && isMethod) {
    if (node_.parts[0].op == Op::Dereference || isArrow(node_.parts[0]) ||
        !Editor::canWrap(node_.parts[0]))
      return false;
    editor_.wrap(*site_.unit, node_.parts[0],
                 fmt::format("::leakproof_probe::watched({}, ", guard()));
    return true;
  }
  // Two arguments that are data, and no model, are the two sides.
  const auto isData = [&](const Node& part) {
    const ir::TypeKind kind = site_.unit->types[part.type].kind;
    return kind != ir::TypeKind::Opaque && kind != ir::TypeKind::Pointer;
  };
  if (node_.parts.size() >= 2 && isData(node_.parts[0]) && isData(node_.parts[1])) {
    const std::size_t first = meeting_.contact == Contact::Lookup ? node_.parts.size() - 2 : 0;
    return wrapOperands(node_.parts[first], node_.parts[first + 1]);
  }
  if (!std::ranges::all_of(node_.parts, Editor::canWrap)) return false;
  makesFolds_ = hasHiddenFolds;
  std::string arguments;
  for (const Node& part : node_.parts) arguments += ", " + textOf(part);
  editor_.wrap(*site_.unit, node_,
               fmt::format("(::leakproof_probe::scored({}{}), ", guard(), arguments));
  return true;
}

void ScorePlacer::markRounds() {
  const auto mark = [&](SiteId site, int probe) {
    const std::vector<Seam> around = statementsAround(site);
    if (!around.empty() && (site == evaluation_.score || !trace().sites[site].inModel))
      editor_.insert(around.back(), Turn::Mark,
                     fmt::format("::leakproof_probe::visit({});",
                                 editor_.guarded(probe, around.back().caller)));
  };
  SiteId start = evaluation_.score;
  for (const Atom* loop = evaluation_.loop; loop && loop != evaluation_.folds;
       loop = loopOf(loop).outer)
    if (isRowLoop(evaluation_, loop)) start = trace().loops[loop->key];
  mark(start, probe_ + 2);
  if (evaluation_.folds) mark(trace().loops[evaluation_.folds->key], probe_ + 1);
}

bool ScorePlacer::place(int probe, const models::Catalog& catalog) {
  probe_ = probe;
  bool isPlaced = false;
  if (node_.op == Op::Model && isInLibrary())
    isPlaced = placeInLibrary(catalog);
  else if (node_.op == Op::Binary && meeting_.contact == Contact::Logic)
    isPlaced = placeInLogic();
  else if (node_.op == Op::Binary)
    isPlaced = wrapOperands(node_.parts[0], node_.parts[1]);
  else if (node_.op == Op::Index && node_.parts[0].op == Op::Index)
    isPlaced = wrapOperands(node_.parts[0].parts[1], node_.parts[1]);
  else if (node_.op == Op::Index && node_.parts[0].op == Op::Model &&
           node_.parts[0].parts.size() == 2)
    isPlaced = wrapOperands(node_.parts[0].parts[1], node_.parts[1]);
  if (isPlaced) markRounds();
  return isPlaced;
}

Comparison ScorePlacer::comparison() const {
  switch (meeting_.contact) {
  case Contact::Equality:
  case Contact::Logic:
  case Contact::Lookup: return Comparison::Equality;
  case Contact::Scaling: return Comparison::Sign;
  case Contact::Difference: return isInLibrary() ? Comparison::Unknown : Comparison::Difference;
  default: return Comparison::Unknown;
  }
}

} // namespace

bool isSeries(const Evaluation& evaluation) {
  const auto labels = evaluation.truth.cells();
  // Made-up rows that are drawn one number after another only look like one.
  return evaluation.isSeries &&
         (labels.size() == 1 || !trace().sources[labels[0].source].isGenerated) &&
         std::ranges::any_of(evaluation.prediction.cells(),
                             [&](const Cell& cell) { return cell.source == labels[0].source; });
}

bool isRowLoop(const Evaluation& evaluation, const Atom* loop) {
  if (!rowsVaryWith(evaluation.truth, loop) || encloses(loop, evaluation.folds)) return false;
  // A loop that splits anew each time also trains each time.
  return !rowsVaryWith(evaluation.trainingRows, loop) || loop == evaluation.loop;
}

std::size_t placeScore(const Facts& facts, std::size_t index, const models::Catalog& catalog,
                       Editor& editor, PipelineProbes& probes) {
  const Evaluation& mine = facts.evaluations[index];
  std::vector<std::pair<Comparison, std::size_t>> twins;
  for (std::size_t i = 0; i < facts.evaluations.size(); ++i) {
    const Evaluation& other = facts.evaluations[i];
    const bool isTwin = other.training == mine.training &&
                        facts.rows->compare(other.heldOut, mine.heldOut).relation == Relation::Same;
    if (const Meeting* meeting = meetingOf(other); meeting && (i == index || isTwin))
      twins.emplace_back(ScorePlacer(other, *meeting, editor).comparison(), i);
  }
  std::ranges::sort(twins);
  const int probe = editor.newProbe();
  for (int i = 0; i < probesAfterAScore; ++i) editor.newProbe();
  for (const auto& [comparison, i] : twins) {
    const Evaluation& twin = facts.evaluations[i];
    ScorePlacer placer(twin, *meetingOf(twin), editor);
    if (!placer.place(probe, catalog)) continue;
    if (placer.makesFolds()) {
      const std::vector<Part> parts{{"samples", Content::Features}, {"labels", Content::Labels}};
      probes.training = probes.trainingCut = {probe + 3, parts};
      probes.heldOut = probes.heldOutCut = probes.heldOutLabels = {probe + 4, parts};
    }
    probes.score = probe;
    probes.comparison = comparison;
    return i;
  }
  return index;
}

} // namespace leakproof::probes
