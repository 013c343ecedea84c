// Leakage: features chosen on all rows make pure noise look learnable.
// With a file name as its argument, it also writes the report there as HTML.
#include "data.h"
#include "learners.h"

#include <leakproof/leakproof.h>

#include <fstream>
#include <iostream>

using namespace leakproof;

static Evaluation selectOnAllRows(const Dataset& data) {
  // The mistake: the selection reads the labels of the rows that are held out below.
  const Rows all = copyRows(data);
  return crossValidate({all.x(Eigen::all, examples::bestFeatures(all.x, all.y, 20)), all.y},
                       examples::logistic());
}

static Evaluation selectInsideFolds(const Dataset& data) {
  return crossValidate(data, examples::logisticOnBest(20));
}

static report::Document onNoise(const char* title, Evaluation (*pipeline)(const Dataset&)) {
  SeedSpreadOptions options;
  options.seeds = 30;
  const auto overDataSets = [&](std::uint64_t seed) {
    const examples::Table noise = examples::noise(100, 2000, seed);
    return pipeline({noise.x, noise.y}).score();
  };
  const Summary scores = seedSpread(overDataSets, options).summary;
  const examples::Table noise = examples::noise(100, 2000, 0);
  return report::Document{title, {}}
      .add(report::Paragraph{
          "Accuracy over 30 data sets of noise: " + report::number(scores.mean).text + " ± " +
          report::number(scores.deviation).text})
      .add(report::describe(shuffledLabelTest({noise.x, noise.y}, pipeline)));
}

static report::Document onDigits() {
  const examples::Table digits = examples::digits();
  const Dataset data(digits.x, digits.y);
  const Model model = examples::naiveBayes();

  const Evaluation folds = crossValidate(data, {model, majorityModel()});
  const MajorityTest majority = majorityTest(data, model);
  const PermutationTest permutation = permutationTest(data, model);
  const NearDuplicates duplicates = findNearDuplicates(data, splitRows(data));
  const Giveaways giveaways = findGiveaways(data);

  report::Evidence evidence;
  evidence.majority = &majority;
  evidence.permutation = &permutation;
  evidence.nearDuplicates = &duplicates;
  evidence.giveaways = &giveaways;
  return report::Document{"An honest pipeline on digits", {}}
      .add(report::describe(folds))
      .add(report::describe(permutation))
      .add(report::resultsNote("Can naive Bayes read handwritten digits?", folds, evidence));
}

int main(int argc, char** argv) {
  const auto document = report::Document{"Leakage", {}}
                            .add(onNoise("Selecting on all rows", selectOnAllRows))
                            .add(onNoise("Selecting inside each fold", selectInsideFolds))
                            .add(onDigits());
  std::cout << render(document);
  if (argc > 1)
    return (std::ofstream(argv[1]) << render(document, report::Format::Html)).flush() ? 0 : 1;
}
