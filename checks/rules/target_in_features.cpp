#include "checks/rules/fits.h"

#include <algorithm>

namespace leakproof::rules {
namespace {

using namespace flow;

/// Where the label's cell took another way than that to the truth.
SiteId whereItBecameAFeature(const Cell& feature, const Cell& label, const Evaluation& evaluation) {
  const std::vector<const Stamp*> asLabel = trailOf(label);
  for (const Stamp* stamp : trailOf(feature)) {
    const bool isShared = std::ranges::any_of(asLabel, [&](const Stamp* other) {
      return other->site == stamp->site && other->isDerived == stamp->isDerived;
    });
    if (!isShared) return stamp->site;
  }
  return evaluation.training;
}

} // namespace

Leaks targetInFeatures(const Question& question) {
  const Evaluation& evaluation = question.evaluation;
  const Deps labels = cellsWhere(evaluation.truth, [](const Cell& cell) {
    return trace().sources[cell.source].axis == 0 && !cell.isLine;
  });
  // A label that is computed from several cells is a function of the features by design.
  if (labels.cells().empty() || std::ranges::any_of(labels.cells(), [&](const Cell& cell) {
        return cell.column != labels.cells()[0].column || cell.source != labels.cells()[0].source ||
               isLag(cell, labels.cells()[0]);
      }))
    return {};
  for (const Cell& label : labels.cells()) {
    if (trace().sources[label.source].isGenerated || !question.rows.isOneColumn(label)) continue;
    const bool hasOtherInputs =
        std::ranges::any_of(evaluation.prediction.cells(), [&](const Cell& cell) {
          return cell.row != label.row || !question.rows.columnsWithin(cell, labels.cells());
        });
    // A label that only chose a value may belong to a fit by class, which is reported as that.
    const bool hasFitOnLabels = std::ranges::any_of(
        stepsThatSawHeldOutRows(question), [](const FitStep& step) { return step.readsLabels; });
    const auto isInput = [&](const Cell& cell) {
      return cell.strength == Strength::Content ||
             (cell.strength == Strength::Control &&
              (!hasFitOnLabels || !question.rows.isOneColumn(cell)));
    };
    for (const Cell& feature : evaluation.prediction.cells())
      if (hasOtherInputs && feature.source == label.source && feature.row == label.row &&
          isInput(feature) && question.rows.shareColumn(feature, label, true))
        return {
            {.faults = {whereItBecameAFeature(feature, label, evaluation)},
             .readsLabels = true,
             .message = "the label, or a value computed from it, is among the model's inputs",
             .faultNote = "the label's column goes into the features here",
             .repair = "leave the label, and all that is computed from it, out of the features"}};
  }
  return {};
}

} // namespace leakproof::rules
