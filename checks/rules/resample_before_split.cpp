#include "checks/rules/rules.h"

namespace leakproof::rules {

Leaks resampleBeforeSplit(const Question& question) {
  const flow::Evaluation& evaluation = question.evaluation;
  const flow::Stamp* copies =
      findCopies(evaluation.trainingRows, evaluation.heldOut, question.rows);
  if (!copies ||
      !question.rows.compare(evaluation.trainingRows, evaluation.heldOut, evaluation.loop)
           .overlaps())
    return {};
  return {
      {.faults = {copies->site},
       .message = "rows are copied before the split, so relatives of one row land on both sides",
       .faultNote = "copies of rows are added here",
       .repair = "split first, and resample {train} alone"}};
}

} // namespace leakproof::rules
