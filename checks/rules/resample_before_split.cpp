#include "checks/rules/rules.h"

namespace leakproof::rules {

Leaks resampleBeforeSplit(const Question& question) {
  const flow::Stamp* copies = question.evaluation.copies;
  if (!copies) return {};
  return {
      {.faults = {copies->site},
       .message = "rows are copied before the split, so relatives of one row land on both sides",
       .faultNote = "copies of rows are added here",
       .repair = "split first, and resample {train} alone"}};
}

} // namespace leakproof::rules
