// The guards that run a user's code, and their matchers.
#include "leakproof/matchers.h"

#include "docs/examples/library/data.h"
#include "docs/examples/library/learners.h"
#include "test/runtime/support.h"

#include <gtest/gtest-spi.h>

#include <filesystem>
#include <fstream>

namespace leakproof::test {
namespace {

using namespace matchers;
using Eigen::MatrixXd;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// With `signal`, the first feature leans towards the label.
Dataset noise(Eigen::Index rows, Eigen::Index features, std::uint64_t seed = 0, double signal = 0) {
  examples::Table table = examples::noise(rows, features, seed);
  table.x.col(0) += signal * table.y;
  return {std::move(table.x), std::move(table.y)};
}

Evaluation honest(const Dataset& data) { return crossValidate(data, examples::naiveBayes()); }

Evaluation leaky(const Dataset& data) {
  const Rows all = copyRows(data);
  return honest({all.x(Eigen::all, examples::bestFeatures(all.x, all.y, 10)), all.y});
}

MatrixXd centredOn(const MatrixXd& x, const MatrixXd& basis) {
  return x.rowwise() - basis.colwise().mean();
}
MatrixXd trainingOf(const Rows& all, const Fold& split) { return all.x(split.train, Eigen::all); }
MatrixXd centreOnAll(const Rows& all, const Fold&) { return centredOn(all.x, all.x); }
MatrixXd centreOnTraining(const Rows& all, const Fold& split) {
  return centredOn(all.x, trainingOf(all, split));
}

TEST(Luck, RunsTwentySeedsAndJudgesAGainByTheirBand) {
  const SeedSpread spread = seedSpread([](std::uint64_t seed) { return 0.9 + 0.001 * seed; });
  EXPECT_EQ(spread.scores.size(), 20u);
  EXPECT_NEAR(spread.band(), 0.019, 1e-12);
  EXPECT_THAT(0.02, exceedsLuck(spread));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(0.01, exceedsLuck(spread)), "A gain of 0.019 or less");
  EXPECT_REFUSED(seedSpread([](std::uint64_t) { return NAN; }), "seed 0 is NaN");
}

TEST(Wear, TheBestOfManyGuessersFallsToChance) {
  std::vector<Model> guessers;
  for (int i = 0; i < 30; ++i)
    guessers.emplace_back("guesser", [i](const Rows&) {
      return [i](const MatrixXd& x) {
        return sequence(x.rows(), [&](std::size_t row) { return x(row, i) > 0; });
      };
    });
  WearOptions options{{}, 30, 300};
  const Wear wear = testSetWear(noise(2000, 30), guessers, options);
  EXPECT_NEAR(wear.fresh.mean, 0.5, 0.03);
  EXPECT_NEAR(wear.fall.mean, 0.18, 0.05);
  options.metric = metric::hammingLoss();
  options.threads = 1;
  EXPECT_NEAR(testSetWear(noise(2000, 30), guessers, options).fall.mean, wear.fall.mean, 1e-12);
  EXPECT_REFUSED(testSetWear(noise(100, 30), guessers), "none to train on");
}

class Sealed : public testing::Test {
protected:
  Sealed() { data.reserved = splitRows(data).test; }
  ~Sealed() override { std::filesystem::remove(ledger); }
  Dataset data = noise(50, 2);
  FittedModel model = fit(data, majorityModel());
  std::string ledger = testing::TempDir() + "leakproof ledger " + std::to_string(getpid());
};

TEST_F(Sealed, CountsEachLookAndStopsAtItsLimit) {
  SealedTestSet test(data, {2});
  EXPECT_EQ(test.looks(), 0u);
  const Evaluation first = test.score(model);
  EXPECT_EQ(first.rows.scored, 10u);
  EXPECT_THAT(first.warnings, IsEmpty());
  EXPECT_THAT(first.pooled().truth, IsEmpty());
  EXPECT_THAT(render(report::describe(test.score(model))), HasSubstr("This is look 2"));
  EXPECT_ERROR(std::logic_error, test.score(model), "has had its 2 look");
  EXPECT_EQ(test.looks(), 2u);
}

TEST_F(Sealed, ALedgerCountsAcrossRunsForEachTestSet) {
  SealedTestSet(data, {0, ledger}).score(model);
  std::stringstream saved;
  saved << std::ifstream(ledger).rdbuf();
  std::ofstream(ledger) << "\uFEFF\r" << saved.str() << "\r\n";
  SealedTestSet(data, {0, ledger}).score(model);
  EXPECT_EQ(SealedTestSet(data, {0, ledger}).looks(), 2u);
  data.reserved.pop_back();
  EXPECT_EQ(SealedTestSet(data, {0, ledger}).looks(), 0u);
}

TEST_F(Sealed, LeavesAFileThatIsNoLedgerAlone) {
  std::ofstream(ledger) << "notes";
  EXPECT_ERROR(std::runtime_error, SealedTestSet(data, {0, ledger}), "is not a ledger");
  EXPECT_EQ(std::filesystem::file_size(ledger), 5u);
  EXPECT_ERROR(std::runtime_error, SealedTestSet(data, {0, ledger + ".d/x"}).score(model),
               "cannot write");
}

TEST(Majority, OnlyAModelWithSignalBeatsIt) {
  EXPECT_THAT(examples::naiveBayes(), beatsMajority(noise(200, 3, 0, 3)));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(examples::naiveBayes(), beatsMajority(noise(200, 3))),
                          "is not shown to beat the majority baseline: accuracy 0.");
  const Vector y = sequence(50, [](std::size_t i) { return 0.5 * i; });
  const Model identity("identity", [](const Rows&) { return [](const MatrixXd& x) { return x; }; });
  const MajorityTest regression = majorityTest({y, y, Task::Regression}, identity);
  EXPECT_EQ(regression.score, 0);
  EXPECT_NEAR(regression.majority, 7.3, 0.3);
  EXPECT_TRUE(regression.beatsMajority);
}

TEST(Permutation, FindsSignalOnAnyNumberOfThreads) {
  const Dataset data = noise(100, 3, 0, 3);
  const PermutationTest result = permutationTest(data, examples::naiveBayes(), {{{{0, 1}}}});
  EXPECT_EQ(result.score, honest(data).score());
  EXPECT_EQ(result.pValue, 1.0 / 101);
  EXPECT_NEAR(summarize(result.shuffled).mean, 0.5, 0.04);
  EXPECT_EQ(permutationTest(data, examples::naiveBayes(), {{{{0, 4}}}}).shuffled, result.shuffled);
  EXPECT_EQ(permutationTest(data, majorityModel()).pValue, 1);
}

TEST(Permutation, PValuesOfNoiseAreUniform) {
  const Summary p = summarize(sequence(100, [](std::size_t seed) {
    return permutationTest(noise(60, 3, seed), examples::naiveBayes(), {{{{seed}}}, 19}).pValue;
  }));
  EXPECT_NEAR(p.mean, 0.53, 0.09);
  EXPECT_NEAR(p.deviation, 0.29, 0.05);
}

TEST(Permutation, MovesLabelsWithinGroupsOrBetweenWholeOnes) {
  for (const bool labelPerGroup : {true, false}) {
    const auto label = [=](std::size_t row) { return (labelPerGroup ? row / 2 : row) % 2; };
    Dataset data(Vector(40), sequence(40, label));
    data.groups = sequence(40, [](std::size_t row) { return row / 2; });
    bool moved = false;
    const Model spy("spy", [&](const Rows& train) {
      for (Eigen::Index i = 0; i < train.y.size(); i += 2) {
        EXPECT_EQ(train.y(i) == train.y(i + 1), labelPerGroup);
        moved = moved || train.y(i) != label(train.rows[i]);
      }
      return [](const MatrixXd& x) { return x; };
    });
    permutationTest(data, spy, {{{{0, 1}}}, 3});
    EXPECT_TRUE(moved);
  }
}

TEST(ShuffledLabels, CatchSelectionOnAllRows) {
  const Dataset data = noise(80, 300);
  EXPECT_THAT(honest, fallsToChanceOnShuffledLabels(data));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(leaky, fallsToChanceOnShuffledLabels(data)),
                          "leak into the pipeline: over 30 shuffles of the labels, accuracy is 0.");
  EXPECT_EQ(shuffledLabelTest(data, leaky, {{0, 1}}).pValue,
            shuffledLabelTest(data, leaky, {{0, 3}}).pValue);
}

TEST(ShuffledLabels, AccuseHonestPipelinesNoMoreOftenThanTheLevel) {
  int accused = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Dataset data = noise(50, 3, seed);
    if (seed % 2) data.targets = sequence(50, [](std::size_t row) { return row < 7; });
    accused += shuffledLabelTest(data, honest, {{seed}, 10, 0.05}).beatsChance;
  }
  EXPECT_THAT(accused, testing::AllOf(testing::Gt(3), testing::Lt(28)));
}

TEST(ShuffledLabels, ChanceFitsTheMetricAndTheFolds) {
  // A median beats the mean on MAE, and that is no leak.
  const Dataset skewed(Vector(60),
                       sequence(60, [](std::size_t i) { return i == 7 ? NAN : std::exp(0.1 * i); }),
                       Task::Regression);
  const auto median = [](const Dataset& data) { return HeldOut(data.targets, Vector(60, 20)); };
  EXPECT_THAT(median, fallsToChanceOnShuffledLabels(skewed, {.metric = metric::mae()}));
  const auto copier = [](const Dataset& data) {
    return crossValidate({data.targets.toVector(), data.targets}, examples::naiveBayes(),
                         {{{}, leaveOneOut}});
  };
  EXPECT_THAT(copier, Not(fallsToChanceOnShuffledLabels(noise(30, 1))));
}

TEST(ShuffledLabels, RefuseAPipelineThatIgnoresTheShuffle) {
  const Dataset data = noise(60, 3);
  EXPECT_REFUSED(shuffledLabelTest(data, [&](const Dataset&) { return honest(data); }),
                 "from its argument");
  EXPECT_REFUSED(shuffledLabelTest({Vector(9), Vector(9)}, honest), "one class only");
}

class Steps : public testing::Test {
protected:
  Dataset data = noise(40, 6);
  Fold split = splitRows(data);
};

TEST_F(Steps, AScalerLeaksOnlyWhenFittedOnAllRows) {
  EXPECT_THAT(centreOnTraining, ignoresHeldOutRows(data, split));
  EXPECT_THAT(trainingOf, ignoresHeldOutRows(data, split));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(centreOnAll, ignoresHeldOutRows(data, split)),
                          "changing their features changes 192 of the 192 values");
}

TEST_F(Steps, ExtremesMediansAndLabelsAreAllSeen) {
  const auto minimum = [](const RowsF& all, const Fold&) { return Vector{all.x.minCoeff()}; };
  const auto median = [](const Rows& all, const Fold&) {
    return Vector{quantile(Values(all.x.col(0)).toVector(), 0.5)};
  };
  const auto targetMean = [](const Rows& all, const Fold&) { return Vector{all.y.mean()}; };
  const auto selection = [](const Rows& all, const Fold&) {
    return examples::bestFeatures(all.x, all.y, 3);
  };
  EXPECT_GT(heldOutInfluence(data, split, minimum).byFeatures.cells, 0u);
  EXPECT_TRUE(heldOutInfluence(data, split, median).leaks());
  EXPECT_TRUE(heldOutInfluence(data, split, selection).leaks());
  const Influence byLabels = heldOutInfluence(data, split, targetMean);
  EXPECT_EQ(byLabels.byFeatures.cells, 0u);
  EXPECT_EQ(byLabels.byTargets.cells, 1u);
}

TEST_F(Steps, SamplesInColumnsAndMissingFeatures) {
  MatrixXd x = copyRows(data).x.transpose();
  x(0, split.train[0]) = NAN;
  const Dataset columns(samplesInColumns(x), data.targets);
  const auto square = [](const Rows& all, const Fold&) { return all.x.array().square(); };
  const auto impute = [](const Rows& all, const Fold&) {
    return MatrixXd(all.x.array().isNaN().select(all.x.row(1).mean(), all.x));
  };
  EXPECT_FALSE(heldOutInfluence(columns, split, square).leaks());
  EXPECT_EQ(heldOutInfluence(columns, split, impute).byFeatures.cells, 1u);
}

TEST_F(Steps, ATestThatMeansNothingIsRefused) {
  double calls = 0;
  const auto drifting = [&](const Rows&, const Fold&) { return Vector{++calls}; };
  const auto deaf = [](const Rows&, const Fold&) { return Vector{1}; };
  EXPECT_REFUSED(heldOutInfluence(data, split, drifting, {0, 1}), "different outputs");
  EXPECT_REFUSED(heldOutInfluence(data, split, deaf), "training rows either");
}

TEST_F(Steps, DataMatchersGiveTheNumbers) {
  EXPECT_THAT(data, hasNoNearDuplicatesAcross(split));
  EXPECT_THAT(data, hasNoGiveawayFeature());
  Rows all = copyRows(data);
  all.x.row(split.test[0]) = all.x.row(split.train[0]);
  const Dataset spoilt(all.x, all.y);
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(spoilt, hasNoNearDuplicatesAcross(split)),
                          "1 of the 8 held-out rows");
  EXPECT_THAT(render(report::describe(findNearDuplicates(spoilt, split))), HasSubstr("distance"));
  all.x.col(4) = all.y;
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(spoilt, hasNoGiveawayFeature()),
                          "Feature 4 alone predicts the target with balanced accuracy 1.000");
  EXPECT_THAT(comparePredictions(all.y, all.y, Vector(40)), showsAWinForA());
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(comparePredictions(all.y, all.y, all.y), showsAWinForA()),
                          "only A got 0");
}

TEST_F(Steps, TheResultsNoteSaysWhatWasNotRun) {
  const MajorityTest majority = majorityTest(data, examples::naiveBayes());
  const Influence influence = heldOutInfluence(data, split, centreOnAll);
  const report::ResultsNote note =
      report::resultsNote("Why?", honest(data), {.majority = &majority, .influence = &influence});
  EXPECT_EQ(note.question, "Why?");
  EXPECT_THAT(note.data, HasSubstr("40 rows of 6 features; 5 stratified folds"));
  EXPECT_THAT(note.baselines, HasSubstr("majority baseline"));
  EXPECT_THAT(note.score, HasSubstr("over 5 folds"));
  EXPECT_THAT(note.leakChecks, HasSubstr("leak into the step"));
  EXPECT_THAT(note.leakChecks, HasSubstr("Not run: shuffled labels, near-duplicates, give-away"));
  EXPECT_EQ(note.decision, "");
  EXPECT_THAT(render(report::describe(majority)),
              HasSubstr(report::number(majority.majority).text));
  EXPECT_THAT(render(report::describe(influence)), HasSubstr("changed by features"));
}

} // namespace
} // namespace leakproof::test
