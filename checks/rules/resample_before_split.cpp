#include "checks/rules/rules.h"

namespace leakproof::rules {

Leaks resampleBeforeSplit(const Question& question) {
  const flow::Evaluation& evaluation = question.evaluation;
  const flow::Stamp* copies =
      findCopies(evaluation.trainingRows, evaluation.heldOut, question.rows);
  if (!copies) return {};
  // The copying may hang on an option, and so happen in some runs only.
  const flow::Overlap shared =
      question.rows.compare(evaluation.trainingRows, evaluation.heldOut, evaluation.loop);
  if (!shared.overlaps() && (shared.isApart() || shared.share < 0.1)) return {};
  return {
      {.faults = {copies->site},
       .message = "rows are copied before the split, so relatives of one row land on both sides",
       .faultNote = "copies of rows are added here",
       .repair = "split first, and resample {train} alone"}};
}

} // namespace leakproof::rules
