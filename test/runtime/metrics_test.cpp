// Known answers, and what scikit-learn has no counterpart for. The rest is in agreement/.
#include "leakproof/probability.h"

#include "test/runtime/support.h"

#include <cfloat>

namespace leakproof::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Labels, AccuracyAndConfusion) {
  const std::vector<int> truth = {1, 0, 2, 3, 2, 1, 3}, predicted = {1, 1, 3, 3, 2, 1, 3};
  EXPECT_DOUBLE_EQ(accuracy(truth, predicted), 5.0 / 7);
  EXPECT_DOUBLE_EQ(classificationReport(truth, predicted).hammingLoss, 2.0 / 7);
  EXPECT_EQ(confusionMatrix(truth, predicted).counts,
            (Matrix{{0, 1, 0, 0}, {0, 2, 0, 0}, {0, 0, 1, 1}, {0, 0, 0, 2}}));
}

TEST(Labels, MacroIsThePlainMeanWhateverTheClassSizes) {
  const std::vector<std::pair<int, int>> rightOfAll = {
      {7, 10}, {700, 1000}, {49, 50}, {4, 5}, {3, 30}};
  Vector truth, predicted;
  for (int label = 0; label < 5; ++label)
    for (int row = 0; row < rightOfAll[label].second; ++row) {
      truth.push_back(label);
      predicted.push_back(row < rightOfAll[label].first ? label : (label + 1) % 5);
    }
  const Averages macro = classificationReport(truth, predicted).macro;
  EXPECT_NEAR(macro.recall, 0.656, 1e-12);
  const double harmonic = 2 * macro.precision * macro.recall / (macro.precision + macro.recall);
  EXPECT_GT(std::abs(macro.f1 - harmonic), 0.01);
}

TEST(Labels, MissingTargetsAreLeftOutAndCounted) {
  MetricOptions options;
  options.missingTarget = -1;
  const Vector truth = {0, NAN, 1, -1}, predicted = {0, NAN, 0, 1};
  const ClassificationReport report = classificationReport(truth, predicted, options);
  EXPECT_EQ(report.accuracy, 0.5);
  EXPECT_EQ(report.rows.scored, 2u);
  EXPECT_EQ(report.rows.missing, 2u);
  EXPECT_EQ(regressionReport(truth, predicted, options).rows.missing, 2u);
  EXPECT_EQ(countOutcomes(truth, predicted, {}, {options}).rows.missing, 2u);
  EXPECT_EQ(probabilityReport(truth, Vector{0.5, NAN, 0.5, 0}, {options}).logScore, std::log(0.5));
  EXPECT_EQ(rocAuc(truth, Vector{0.1, NAN, 0.5, 0.9}, {options}), 1);
  const auto multi = multilabelReport(Matrix{{1, 0}, {NAN, 1}}, Matrix{{1, 0}, {0, 0}});
  EXPECT_EQ(multi.accuracy, 1);
  EXPECT_EQ(multi.rows.missing, 1u);
}

TEST(Labels, BadInputNamesTheCause) {
  EXPECT_REFUSED(accuracy({1, 2}, {1}), "2 rows of truth against 1 of predictions");
  EXPECT_REFUSED(accuracy({}, {}), "empty");
  EXPECT_REFUSED(accuracy({1, 2}, {1, NAN}), "NaN or infinity in row 1 of the predictions");
  EXPECT_REFUSED(accuracy({NAN}, {1}), "missing (NaN) in all 1 rows");
  EXPECT_REFUSED(accuracy({1, 2}, {1, 0.7}), "row 1 is 0.7, which is no class label");
  EXPECT_REFUSED(accuracy({1, 2}, {1, 2}, {{1, -1}}), "weight of row 1");
  EXPECT_REFUSED(accuracy({1, 2}, {1, 2}, {{0, 0}}), "all 0");
  EXPECT_REFUSED(accuracy({1, 2}, {1, 2}, {{1, 1, 1}}), "3 of weights");
  EXPECT_REFUSED(accuracy(std::vector<Label>{(1LL << 53) + 1}, {1}), "no class label");
  EXPECT_REFUSED(regressionReport({1, INFINITY}, {1, 2}), "infinity in row 1");
  EXPECT_REFUSED(multilabelReport(Matrix{{1, 2}}, Matrix{{1, 0}}), "0 or 1");
  EXPECT_REFUSED(multilabelReport(Matrix{{1, 0}}, Matrix{{1, 0, 1}}), "sizes differ");
  const Vector ids = sequence(6000, [](std::size_t i) { return i; });
  EXPECT_REFUSED(confusionMatrix(ids, ids), "at most 5000 classes");
  EXPECT_EQ(classificationReport(ids, ids).classes.size(), 6000u);
}

TEST(Outcomes, ThresholdMakesUnsurePredictionsWrongAndDropsNoRow) {
  const auto at = [](std::optional<double> threshold) {
    return countOutcomes({4, 5, 6}, {4, 5, 6}, {0.05, 0.15, 0.8}, {.threshold = threshold});
  };
  EXPECT_EQ(at(0.1).passes, 2);
  EXPECT_EQ(at(0.1).fails, 1);
  EXPECT_EQ(at(0.5).passes, 1);
  EXPECT_EQ(at(0.8).passes, 0);
  EXPECT_EQ(at({}).passes, 3);
  EXPECT_TRUE(at(0.1).warnings.empty());
  EXPECT_THAT(at(0).warnings, ElementsAre(HasSubstr("passes anything")));
  EXPECT_REFUSED(at(1.5), "[0, 1]");
  EXPECT_REFUSED(at(NAN), "[0, 1]");
  EXPECT_REFUSED(countOutcomes({1}, {1}, {}, {.threshold = 0.5}), "0 of probabilities");
}

TEST(Outcomes, TargetClass) {
  const Vector truth = {1, 1, 1, 0, 0, 2}, predicted = {1, 1, 0, 1, 2, 2};
  const Vector sureness = {0.9, 0.4, 0.9, 0.9, 0.9, 0.4};
  const auto counts = [&](std::optional<double> threshold) {
    const Outcomes o = countOutcomes(truth, predicted, sureness, {{}, 1, threshold});
    return Vector{o.truePositives, o.falsePositives, o.trueNegatives, o.falseNegatives};
  };
  EXPECT_EQ(counts({}), (Vector{2, 1, 2, 1}));
  EXPECT_EQ(counts(0.5), (Vector{1, 2, 1, 2}));
}

TEST(Probabilities, LikeliestClassIsThePrediction) {
  const Likeliest best = likeliest(Matrix{{0.2, 0.8}, {0.5, 0.5}}, {3, 7});
  EXPECT_EQ(best.labels, (Vector{7, 3}));
  EXPECT_EQ(best.probabilities, (Vector{0.8, 0.5}));
}

TEST(Probabilities, LiftIsAgainstTheTrainingShares) {
  const Matrix table = {{0.75, 0.25}, {0.75, 0.25}};
  EXPECT_NEAR(*probabilityReport({0, 1}, table, {.trainingTruth = {0, 0, 0, 1}}).lift, 0, 1e-15);
  EXPECT_DOUBLE_EQ(*probabilityReport({0, 0}, table, {.trainingTruth = {0, 1}}).lift,
                   std::log(1.5));
  EXPECT_FALSE(probabilityReport({0, 1}, table).lift);
}

TEST(Probabilities, ClipsByTheTablesType) {
  EXPECT_DOUBLE_EQ(probabilityReport({1}, Matrix{{1, 0}}).logScore, std::log(DBL_EPSILON));
  const float cells[] = {1, 0};
  EXPECT_DOUBLE_EQ(probabilityReport({1}, Samples::of(cells, 1, 2)).logScore,
                   std::log(double{FLT_EPSILON}));
}

TEST(Probabilities, BadInputNamesTheCause) {
  EXPECT_REFUSED(rocAuc({1, 1}, Vector{0.2, 0.4}), "one class only");
  EXPECT_REFUSED(rocAuc({0, 1}, Vector{0.2, NAN}), "NaN");
  EXPECT_REFUSED(probabilityReport({0, 1}, Vector{0.2, 1.4}), "not in [0, 1]");
  EXPECT_REFUSED(probabilityReport({5, 5}, Matrix{{1, 0}, {1, 0}}), "set the option `classes`");
  EXPECT_REFUSED(probabilityReport({0, 1}, Matrix{{1, 0}, {1, 0}}, {.classes = {1, 1}}),
                 "two columns");
  EXPECT_THAT(probabilityReport({0}, Matrix{{0.9, 0.9}}).warnings,
              ElementsAre(HasSubstr("sum to 1")));
}

TEST(Clustering, CaseLikelihoodIsTheMean) {
  EXPECT_DOUBLE_EQ(caseLikelihood({0.2, 0.4, 0.9}), 0.5);
  EXPECT_DOUBLE_EQ(caseLikelihood({0.2, 0.6}, {3, 1}), 0.3);
  EXPECT_REFUSED(caseLikelihood({-2.5}), "not their logarithms");
  EXPECT_REFUSED(caseLikelihood({0.5, NAN}), "NaN");
}

TEST(Imbalance, StartsOverTenToOne) {
  const auto oneIn = [](std::size_t rows) {
    return classBalance(sequence(rows, [](std::size_t i) { return i == 0 ? 7 : 2; }));
  };
  EXPECT_FALSE(oneIn(11).imbalanced);
  EXPECT_EQ(oneIn(11).advice, "");
  EXPECT_TRUE(oneIn(12).imbalanced);
  EXPECT_THAT(oneIn(12).advice, HasSubstr("class 2 has 11.0 times the rows of class 7"));
  EXPECT_THAT(oneIn(12).advice, HasSubstr("more rows for the rare classes"));
}

TEST(Majority, IsTheCommonestClassOrTheMean) {
  EXPECT_EQ(majorityAnswer({3, 1, 3}, Task::Classification), 3);
  EXPECT_EQ(majorityAnswer({3, 1, 3}, Task::Classification, {{1, 5, 1}}), 1);
  EXPECT_EQ(majorityAnswer({1, 2, 6}, Task::Regression), 3);
}

TEST(Regression, AConstantTruthIsConstantDespiteRounding) {
  EXPECT_EQ(regressionReport({0.1, 0.1, 0.1}, {0.1, 0.1, 0.2}).r2, 0);
}

} // namespace
} // namespace leakproof::test
