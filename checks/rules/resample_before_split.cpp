#include "checks/rules/rules.h"

#include <algorithm>

namespace leakproof::rules {

Leaks resampleBeforeSplit(const Question& question) {
  const flow::Evaluation& evaluation = question.evaluation;
  const flow::Stamp* copies = evaluation.copies;
  if (!copies) return {};
  // A search for each label's code seems to repeat labels, and copies no features.
  const auto isRepeated = [](const flow::Cell& cell) {
    return std::ranges::any_of(flow::trailOf(cell), [](const flow::Stamp* stamp) {
      return stamp->repeats || !stamp->existing.empty();
    });
  };
  if (copies->repeats && copies->existing.empty() &&
      std::ranges::any_of(evaluation.truth.cells(), isRepeated) &&
      std::ranges::none_of(evaluation.prediction.cells(), isRepeated))
    return {};
  return {
      {.faults = {copies->site},
       .message = "rows are copied before the split, so relatives of one row land on both sides",
       .faultNote = "copies of rows are added here",
       .repair = "split first, and resample {train} alone"}};
}

} // namespace leakproof::rules
