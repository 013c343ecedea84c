// Luck: one recipe, 20 seeds. The score moves by some points with nothing changed.
#include "data.h"
#include "learners.h"

#include <leakproof/leakproof.h>

#include <iostream>

int main() {
  const examples::Table digits = examples::digits();

  leakproof::SeedSpreadOptions options;
  options.maxRows = 600;
  options.test = 0.5;
  const auto spread =
      leakproof::seedSpread({digits.x, digits.y}, examples::nearestNeighbours(3), options);

  std::cout << render(leakproof::report::describe(spread));
}
