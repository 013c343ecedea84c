#include "leakproof/cross_validation.h"

#include "docs/examples/library/data.h"
#include "docs/examples/library/learners.h"
#include "test/runtime/support.h"

#include <set>

namespace leakproof::test {
namespace {

using Eigen::MatrixXd;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Feature 0 is the row's number and feature 1 its label, the number's parity.
Dataset numbered(std::size_t rows) {
  Matrix x;
  for (std::size_t row = 0; row < rows; ++row) x.push_back({double(row), double(row % 2)});
  return {x, sequence(rows, [](std::size_t row) { return row % 2; })};
}

Vector secondFeature(const MatrixXd& x) { return Values(x.col(1)).toVector(); }

/// Always right on `numbered` data; calls `onFit` with what it is given.
Model oracle(
    std::function<void(const Rows&)> onFit = [](const Rows&) {}, RowFilter filter = nullptr) {
  const auto learn = [onFit](const Rows& train) {
    onFit(train);
    return secondFeature;
  };
  return {"oracle", learn, std::move(filter)};
}

template <class Output>
Model answering(Output output) {
  return {"fixed", [=](const Rows&) { return [=](const MatrixXd&) { return output; }; }};
}

CrossValidationOptions serial(std::size_t folds = 5) { return {{{{0, 1}}, folds}}; }

TEST(Views, ReadEigenInPlaceInAnyLayout) {
  Eigen::Matrix<float, 3, 4, Eigen::RowMajor> matrix;
  matrix << 0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23;
  const Samples rows = matrix, columns = samplesInColumns(matrix), block = matrix.block(1, 1, 2, 2);
  const Values column = matrix.col(2);
  matrix(1, 2) = 99;
  EXPECT_EQ(rows(1, 2), 99);
  EXPECT_EQ(columns(2, 1), 99);
  EXPECT_EQ(columns.rows(), 4u);
  EXPECT_EQ(block(0, 1), 99);
  EXPECT_EQ(column.toVector(), (Vector{2, 99, 22}));
  EXPECT_EQ(columns.select({3, 0}).column(1).toVector(), (Vector{13, 10}));
  EXPECT_REFUSED(Values{matrix}, "3 by 4 matrix");
}

TEST(Views, KeepTemporariesAndExpressionsAlive) {
  const Values temporary = Eigen::VectorXd::Constant(100, 2).eval();
  const Values expression = Eigen::VectorXi::Ones(100) * 3;
  const Values bits = std::vector<bool>{true, false};
  EXPECT_EQ(temporary[99] + expression[99] + bits[0], 6);
  EXPECT_REFUSED(Samples(Matrix{{1, 2}, {3}}), "differ in length");
}

TEST(CrossValidation, FitsSeeOnlyTheirTrainingRowsAndModelsShareFolds) {
  std::vector<Vector> seen;
  const Model spy =
      oracle([&](const Rows& train) { seen.push_back(Values(train.x.col(0)).toVector()); });
  const Evaluation result = crossValidate(numbered(23), {spy, majorityModel()}, serial());
  for (std::size_t fold = 0; fold < 5; ++fold) {
    const Scored& scored = result.models[0].folds[fold];
    EXPECT_EQ(scored.rows, result.models[1].folds[fold].rows);
    EXPECT_EQ(seen[fold].size(), scored.trainingRows);
    std::set<double> all(seen[fold].begin(), seen[fold].end());
    all.insert(scored.rows.begin(), scored.rows.end());
    EXPECT_EQ(all.size(), 23u);
    EXPECT_EQ(seen[fold].size() + scored.rows.size(), 23u);
  }
  EXPECT_EQ(result.score(), 1);
  EXPECT_EQ(result.description, "23 rows of 2 features; 5 stratified folds, scoring 23 rows");
}

TEST(CrossValidation, GivesEachFoldsValueThenMeanAndDeviation) {
  const Dataset data(Vector{0, 0, 0, 0}, {0, 0, 4, 8}, Task::Regression);
  CrossValidationOptions options = serial(2);
  options.shuffle = false;
  options.metrics = {metric::mae(), metric::rmse(), metric::r2()};
  const auto metrics = crossValidate(data, answering(Vector{1, 1}), options).models[0].metrics;
  EXPECT_EQ(metrics[0].values, (Vector{1, 5}));
  EXPECT_EQ(metrics[0].summary.mean, 3);
  EXPECT_EQ(metrics[0].summary.deviation, 2);
  EXPECT_EQ(metrics[1].values[1], std::sqrt(29.0));
  EXPECT_EQ(metrics[2].values[1], 1 - 58.0 / 8);
}

TEST(CrossValidation, AModelCanFillGapsInsideItsFolds) {
  const Dataset data(Vector{2, NAN, 6, NAN}, {2, 6, 6, 2}, Task::Regression);
  const Model imputing("imputing", [](const Rows& train) {
    return [known = train.x(0, 0)](const Eigen::MatrixXd& x) {
      return Eigen::VectorXd(x.col(0).array().isNaN().select(known, x.col(0)));
    };
  });
  CrossValidationOptions options = serial(2);
  options.shuffle = false;
  options.metrics = {metric::mae()};
  EXPECT_EQ(crossValidate(data, imputing, options).models[0].metrics[0].values, (Vector{0, 0}));
}

TEST(CrossValidation, FloatModelsGetSamplesInColumnsThatWay) {
  Eigen::MatrixXf x(2, 6);
  x << 0, 1, 2, 3, 4, 5, 0, 1, 0, 1, 0, 1;
  const Model model("float", [](const RowsF& train) {
    EXPECT_EQ(train.x.cols(), 4);
    return [](const Eigen::MatrixXf& rows) {
      Eigen::MatrixXf probabilities(2, rows.cols());
      probabilities << 1 - rows.row(1).array(), rows.row(1);
      return probabilities;
    };
  });
  EXPECT_EQ(crossValidate({samplesInColumns(x), x.row(1)}, model, serial(3)).score(), 1);
  EXPECT_REFUSED(crossValidate({x, x.row(1)}, model), "samplesInColumns");
}

TEST(CrossValidation, EveryMetricGetsTheWeightsAndTheTrainingShares) {
  Dataset data(Vector(7), {3, 3, 3, 8, 3, 8, 8});
  data.weights = {1, 1, 1, 1, 2, 1, 1};
  const Matrix table = {{0.9, 0.1}, {0.4, 0.6}, {0.8, 0.2}};
  const double logScore = (2 * std::log(0.9) + std::log(0.6) + std::log(0.2)) / 4;
  const std::vector<std::pair<Metric, double>> expected = {
      {metric::accuracy(), 0.75},
      {metric::balancedAccuracy(), 0.75},
      {metric::hammingLoss(), 0.25},
      {metric::precision(), (2.0 / 3 + 1) / 2},
      {metric::recall(metric::Average::Micro), 0.75},
      {metric::f1(metric::Average::Weighted), (0.8 + 2.0 / 3) / 2},
      {metric::precision(8), 1},
      {metric::recall(8), 0.5},
      {metric::f1(3), 0.8},
      {metric::passes(0.7), 2},
      {metric::fails(), 1},
      {metric::truePositives(8), 1},
      {metric::falsePositives(3), 1},
      {metric::trueNegatives(8), 2},
      {metric::falseNegatives(8, 0.7), 2},
      {metric::rocAuc(), 1},
      {metric::logScore(), logScore},
      {metric::lift(8), logScore - (std::log(0.75) + std::log(0.25)) / 2},
      {metric::probabilityRmse(), std::sqrt((0.02 + 0.16 + 0.64) / 4)}};
  CrossValidationOptions options;
  options.customFolds = Folds({Fold{{0, 1, 2, 3}, {4, 5, 6}}});
  for (const auto& [metric, value] : expected) {
    options.metrics = {metric};
    EXPECT_NEAR(crossValidate(data, answering(table), options).score(), value, 1e-12)
        << metric.name;
  }
  options.metrics = {metric::passes(0), metric::fails(0)};
  EXPECT_THAT(crossValidate(data, answering(table), options).warnings,
              ElementsAre(HasSubstr("passes anything")));
}

TEST(CrossValidation, LeaveOneOutWithProbabilitiesPoolsByRow) {
  const examples::Table noise = examples::noise(12, 2, 1);
  const Evaluation result =
      crossValidate({noise.x, noise.y}, examples::logistic(), serial(leaveOneOut));
  const Scored all = result.pooled();
  EXPECT_EQ(all.truth, Values(noise.y).toVector());
  EXPECT_DOUBLE_EQ(accuracy(all.truth, all.prediction.values), result.score());
}

TEST(CrossValidation, ClusteringNeedsNoTargets) {
  const Dataset data(Vector{1, 2, 3, 4}, {}, Task::Clustering);
  EXPECT_DOUBLE_EQ(crossValidate(data, answering(Vector{0.2, 0.4}), serial(2)).score(), 0.3);
}

TEST(CrossValidation, NeverTouchesReservedRowsAndCountsMissingOnes) {
  Dataset data(Matrix{{0, 0}, {1, 1}, {2, 0}, {3, 1}, {NAN, NAN}, {NAN, NAN}},
               {0, 1, 0, 1, 0.5, NAN});
  data.reserved = {4};
  const Evaluation result = crossValidate(data, oracle(), serial(2));
  EXPECT_EQ(result.pooled().rows, (Indices{0, 1, 2, 3}));
  EXPECT_EQ(result.rows.missing, 1u);
}

TEST(CrossValidation, FiltersApplyToBothSidesAndWarnWhenTheyDiffer) {
  const auto early = [](std::size_t row) { return row < 20; };
  const Model filtered =
      oracle([](const Rows& train) { EXPECT_LT(train.rows.back(), 20u); }, early);
  const Evaluation result = crossValidate(numbered(30), {filtered, oracle()}, serial(2));
  EXPECT_EQ(result.pooled(0).rows.size(), 20u);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("different filters (20 and 30 rows)")));
  EXPECT_THAT(crossValidate(numbered(30), {filtered, filtered}, serial(2)).warnings, IsEmpty());
}

TEST(CrossValidation, WarnsOfImbalance) {
  const Dataset data(Vector(60), sequence(60, [](std::size_t row) { return row < 5; }));
  EXPECT_THAT(crossValidate(data, majorityModel()).warnings, ElementsAre(HasSubstr("imbalanced")));
}

TEST(CrossValidation, SameResultOnAnyNumberOfThreadsWithProgress) {
  const Model guesser("guesser", [](const Rows& train) {
    return [random = Random(train.seed)](const MatrixXd& x) mutable {
      return sequence(x.rows(), [&](std::size_t) { return random.below(2); });
    };
  });
  const auto run = [&](unsigned threads, std::uint64_t seed) {
    Indices steps;
    CrossValidationOptions options{{{{seed, threads}}, 4, 2}};
    options.progress = [&](std::size_t done, std::size_t total) {
      steps.push_back(100 * total + done);
    };
    const Evaluation result = crossValidate(numbered(200), guesser, options);
    EXPECT_EQ(steps, (Indices{801, 802, 803, 804, 805, 806, 807, 808}));
    return result.models[0].metrics[0].values;
  };
  EXPECT_EQ(run(1, 7), run(5, 7));
  EXPECT_NE(run(1, 7), run(1, 8));
}

TEST(CrossValidation, ProgressCanCancel) {
  int fits = 0;
  CrossValidationOptions options = serial();
  options.progress = [](std::size_t, std::size_t) { throw std::domain_error("cancelled"); };
  EXPECT_ERROR(std::domain_error,
               crossValidate(numbered(20), oracle([&](const Rows&) { ++fits; }), options),
               "cancelled");
  EXPECT_EQ(fits, 1);
}

TEST(CrossValidation, AModelThatThrowsIsNamedWithItsFold) {
  const std::size_t row = makeFolds(numbered(20))[3].test[0];
  const Model fragile = oracle([&](const Rows& train) {
    if (!std::binary_search(train.rows.begin(), train.rows.end(), row))
      throw std::domain_error("singular");
  });
  try {
    crossValidate(numbered(20), fragile);
    FAIL();
  } catch (const ModelError& error) {
    EXPECT_STREQ(error.what(), "model 'oracle' in fold 4 failed to fit: singular");
    EXPECT_EQ(error.fold(), 3u);
    EXPECT_THROW(std::rethrow_if_nested(error), std::domain_error);
  }
  EXPECT_ERROR(ModelError, crossValidate(numbered(20), oracle([](const Rows&) { throw 1; })),
               "in fold 1");
  EXPECT_ERROR(ModelError, crossValidate(numbered(20), answering(Vector{1, 0})),
               "4 rows of input against 2");
  EXPECT_ERROR(ModelError, crossValidate(numbered(10), answering(Vector{1, NAN})), "NaN");
  EXPECT_ERROR(ModelError, crossValidate(numbered(10), answering(Vector{1, 0.4})),
               "no class label");
}

TEST(CrossValidation, BadInputNamesTheCause) {
  const Model model = majorityModel();
  EXPECT_REFUSED(crossValidate({Vector(4), {0, 1, 0}}, model), "4 rows of features against 3");
  EXPECT_REFUSED(crossValidate({}, model), "empty");
  EXPECT_REFUSED(crossValidate({Vector(4), {}}, model), "targets are empty");
  EXPECT_REFUSED(crossValidate({Vector{1, INFINITY}, {0, 1}}, model),
                 "infinity in row 1, column 0");
  EXPECT_REFUSED(crossValidate({Vector(9), Vector(9)}, model), "one class only");
  EXPECT_REFUSED(crossValidate(numbered(4), model), "more folds than rows");
  EXPECT_REFUSED(crossValidate(numbered(9), std::vector<Model>{}), "list of models is empty");
  EXPECT_REFUSED(
      crossValidate(numbered(20), oracle([](const Rows&) {}, [](std::size_t) { return false; })),
      "check its filter");
  CrossValidationOptions options = serial(leaveOneOut);
  options.metrics = {metric::r2()};
  EXPECT_REFUSED(crossValidate(numbered(9), model, options), "R² for model 'majority' in fold 1");
  options.metrics = {metric::logScore()};
  EXPECT_REFUSED(crossValidate(numbered(9), oracle(), options), "gives no probabilities");
}

TEST(CrossValidation, RefusesCustomFoldsThatLeak) {
  Dataset data = numbered(6);
  const auto run = [&](const Fold& fold) {
    crossValidate(data, oracle(), {.customFolds = Folds({fold})});
  };
  EXPECT_REFUSED(run({{0, 1, 2}, {2, 3}}), "row 2 is both trained on and held out");
  data.reserved = {5};
  EXPECT_REFUSED(run({{0, 1}, {5}}), "reserved");
  data.timeSeries = true;
  EXPECT_REFUSED(run({{0, 1, 4}, {3}}), "row 4 is not before");
}

TEST(ScoreFitted, OnTrainingReservedOrBothWithOrWithoutFilters) {
  Dataset data = numbered(10);
  EXPECT_REFUSED(scoreFitted(data, {fit(data, oracle())}), "no reserved rows");
  data.reserved = {9, 8, 7};
  const FittedModel model = fit(
      data, oracle([](const Rows& train) { EXPECT_EQ(train.rows, (Indices{1, 2, 3, 4, 5, 6})); },
                   [](std::size_t row) { return row % 9 != 0; }));
  const auto rows = [&](Part part, bool useFilters) {
    return scoreFitted(data, {model}, {part, useFilters}).rows.scored;
  };
  EXPECT_EQ(
      (Indices{rows(Part::Training, true), rows(Part::Reserved, true), rows(Part::Both, true)}),
      (Indices{6, 2, 8}));
  EXPECT_EQ(
      (Indices{rows(Part::Training, false), rows(Part::Reserved, false), rows(Part::Both, false)}),
      (Indices{7, 3, 10}));
  EXPECT_THAT(scoreFitted(data, {model}, {Part::Both}).warnings,
              Contains(HasSubstr("training rows")));
  EXPECT_EQ(scoreFitted(data, {fitted("loaded", secondFeature)}).score(), 1);
}

} // namespace
} // namespace leakproof::test
