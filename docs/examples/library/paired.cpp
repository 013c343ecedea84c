// Totals hide examples: two models' accuracies differ, but only on a handful of rows.
#include "data.h"
#include "learners.h"

#include <leakproof/leakproof.h>

#include <iostream>

int main() {
  const examples::Table digits = examples::digits();
  const leakproof::Dataset data(digits.x, digits.y);

  leakproof::SplitOptions halves;
  halves.maxRows = 600;
  halves.test = 0.5;
  leakproof::CrossValidationOptions oneSplit;
  oneSplit.customFolds = leakproof::Folds({leakproof::splitRows(data, halves)});
  const auto both = leakproof::crossValidate(
      data, {examples::nearestNeighbours(5), examples::nearestNeighbours(1)}, oneSplit);

  leakproof::ComparisonOptions names;
  names.nameA = both.models[0].name;
  names.nameB = both.models[1].name;
  const auto comparison =
      leakproof::comparePredictions(both.pooled(0).truth, both.pooled(0).prediction.values,
                                    both.pooled(1).prediction.values, names);

  std::cout << render(leakproof::report::describe(comparison));
}
