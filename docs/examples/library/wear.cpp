// The test set wears out: the best of 60 settings on 60 rows does worse on 900 fresh ones.
#include "data.h"
#include "learners.h"

#include <leakproof/leakproof.h>

#include <iostream>

int main() {
  const examples::Table digits = examples::digits();
  leakproof::Dataset data(digits.x, digits.y);

  std::vector<leakproof::Model> settings;
  for (const int features : {64, 48, 40, 32})
    for (int k = 1; k <= 15; ++k) settings.push_back(examples::nearestNeighbours(k, features));
  std::cout << render(leakproof::report::describe(leakproof::testSetWear(data, settings)));

  // The remedy: choose by cross-validation, and look at the reserved rows once.
  data.reserved = leakproof::splitRows(data).test;
  leakproof::SealedTestSet test(data);
  const std::vector<leakproof::Model> finalists = {settings[0], settings[4]};
  const auto folds = leakproof::crossValidate(data, finalists);
  const bool second = folds.models[1].metrics[0].summary.mean > folds.score();
  const auto result = test.score(leakproof::fit(data, finalists[second]));
  std::cout << '\n' << result.description << '\n' << leakproof::report::sentence(result) << '\n';
}
