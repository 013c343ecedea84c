#include "checks/analysis.h"

namespace leakproof {

Analysis analyse(const Units& units, const models::Catalog&) {
  Analysis analysis;
  analysis.gaps.push_back({{units.at(0)->files.at(0), 1, 1}, "this build has no interpreter", true});
  return analysis;
}

const std::vector<Check>& allChecks() {
  static const std::vector<Check> checks = {
      {"fit-before-split", "a fit saw held-out rows and shaped what the model trained on"},
      {"fit-before-cv", "a fit on all rows comes before cross-validation"},
      {"resample-before-split", "copies of one row land on both sides of the split"},
      {"fit-on-test", "held-out rows are transformed with a fit made on held-out rows"},
      {"train-test-overlap", "held-out rows were trained on"},
      {"test-set-selection", "the rows that picked the winner also give the final score"},
      {"target-in-features", "the label is among the model's inputs"},
      {"shuffled-time-series", "overlapping windows of one series are split at random"}};
  return checks;
}

} // namespace leakproof
