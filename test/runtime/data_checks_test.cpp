#include "leakproof/data_checks.h"

#include "test/runtime/support.h"

namespace leakproof::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Matrix table(std::size_t rows, std::size_t columns, const std::function<double()>& draw) {
  Matrix cells;
  for (std::size_t row = 0; row < rows; ++row)
    cells.push_back(sequence(columns, [&](std::size_t) { return draw(); }));
  return cells;
}

Matrix gaussian(std::size_t rows, std::size_t columns, Random& random) {
  return table(rows, columns, [&] { return random.normal(); });
}

double distance(const Vector& a, const Vector& b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares / static_cast<double>(a.size()));
}

TEST(NearDuplicates, MatchBruteForceEvenAtTheEdgeOfTheTolerance) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const std::size_t width = 1 + random.below(13);
    // Two far clusters make float too coarse to tell the near rows apart.
    const double offset = seed % 2 ? 1e6 : 0;
    Matrix training = gaussian(2 + random.below(100), width, random), heldOut;
    for (Vector& row : training) row[0] += random.below(2) ? offset : -offset;
    for (int i = 0; i < 30; ++i) {
      heldOut.push_back(training[random.below(training.size())]);
      for (double& cell : heldOut.back()) cell += 0.1 * random.normal();
    }
    Vector nearest;
    for (const Vector& row : heldOut) {
      nearest.push_back(INFINITY);
      for (const Vector& other : training)
        nearest.back() = std::min(nearest.back(), distance(row, other));
    }
    const double tolerance = nearest[0] * (1 + 1e-12);
    const NearDuplicates found = findNearDuplicates(training, heldOut, {{0, 3}, tolerance, false});
    ASSERT_EQ(found.pairs.size(), std::count_if(nearest.begin(), nearest.end(),
                                                [&](double d) { return d <= tolerance; }));
    for (const DuplicatePair& pair : found.pairs) {
      ASSERT_NEAR(pair.distance, nearest[pair.heldOutRow], 1e-12);
      ASSERT_NEAR(pair.distance, distance(heldOut[pair.heldOutRow], training[pair.trainingRow]),
                  1e-12);
    }
  }
}

TEST(NearDuplicates, FindCopiesWhateverTheFeaturesUnits) {
  Random random(1);
  Matrix training = gaussian(500, 10, random), heldOut = gaussian(100, 10, random);
  heldOut[3] = training[40];
  heldOut[7] = training[41];
  heldOut[7][2] += 0.05;
  for (Matrix* side : {&training, &heldOut})
    for (Vector& row : *side)
      row = {row[0] * 1e9, row[1] * 1e-9, row[2] * 1e4, row[3], row[4], row[5], 0.1};
  const NearDuplicates found = findNearDuplicates(training, heldOut);
  ASSERT_EQ(found.pairs.size(), 2u);
  EXPECT_EQ(found.pairs[1].heldOutRow, 7u);
  EXPECT_EQ(found.pairs[1].trainingRow, 41u);
  EXPECT_EQ(found.exact, 1u);
  EXPECT_TRUE(found.beyondChance);
  EXPECT_EQ(findNearDuplicates(training, heldOut, {{}, 0}).pairs.size(), 1u);
}

TEST(NearDuplicates, CoincidenceIsNotALeak) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const auto bit = [&] { return random.below(2); };
    EXPECT_FALSE(findNearDuplicates(table(300, 8, bit), table(100, 8, bit)).beyondChance);
    EXPECT_FALSE(
        findNearDuplicates(gaussian(300, 2, random), gaussian(100, 2, random)).beyondChance);
    EXPECT_FALSE(
        findNearDuplicates(gaussian(800, 5, random), gaussian(200, 5, random)).beyondChance);
  }
  EXPECT_FALSE(findNearDuplicates(Matrix{{1}, {1}}, Matrix{{1}}).beyondChance);
}

TEST(NearDuplicates, CloseRowsOfCorrelatedFeaturesAreNotCopies) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const auto onALine = [&](std::size_t rows) {
      Matrix cells;
      for (double along : sequence(rows, [&](std::size_t) { return random.normal(); }))
        cells.push_back(sequence(4, [&](std::size_t) { return along + 0.15 * random.normal(); }));
      return cells;
    };
    const Matrix training = onALine(400);
    Matrix heldOut = onALine(100);
    const NearDuplicates honest = findNearDuplicates(training, heldOut);
    EXPECT_FALSE(honest.beyondChance) << honest.pairs.size() << " " << honest.expectedByChance;
    std::copy_n(training.begin(), 20, heldOut.begin());
    EXPECT_TRUE(findNearDuplicates(training, heldOut).beyondChance);
  }
}

TEST(NearDuplicates, AcrossASplitUseTheDataSetsRowNumbers) {
  const Dataset data(Matrix{{1, 5}, {9, 2}, {4, 4}, {9, 2}}, {});
  const NearDuplicates found = findNearDuplicates(data, {{2, 3}, {0, 1}});
  ASSERT_EQ(found.pairs.size(), 1u);
  EXPECT_EQ(found.pairs[0].heldOutRow, 1u);
  EXPECT_EQ(found.pairs[0].trainingRow, 3u);
}

TEST(NearDuplicates, BadInputNamesTheCause) {
  EXPECT_REFUSED(findNearDuplicates(Matrix{{1, 2}}, Matrix{{1}}), "sizes differ");
  EXPECT_REFUSED(findNearDuplicates(Matrix{}, Matrix{{1}}), "training rows are empty");
  EXPECT_REFUSED(findNearDuplicates(Matrix{{1}}, Matrix{{NAN}}), "NaN");
  EXPECT_REFUSED(findNearDuplicates(Matrix{{1}}, Matrix{{1}}, {{}, -1}), "tolerance");
  EXPECT_REFUSED(findNearDuplicates(Matrix{{1e200}}, Matrix{{1}}), "too large");
}

TEST(Giveaways, FindAFeatureRecordedAfterTheOutcome) {
  Random random(2);
  Matrix x = gaussian(600, 6, random);
  const Vector y = sequence(600, [&](std::size_t i) { return i % 30 == 0 ? 2 : random.below(2); });
  for (std::size_t row = 0; row < 600; ++row) {
    x[row][0] += y[row] * 2;                                             // Strong, and honest.
    x[row][1] = static_cast<double>(row);                                // An id.
    x[row][2] = Vector{5, 1, 3}[std::size_t(y[row])] + 0.05 * x[row][2]; // Not monotone.
    x[row][3] = row % 100 == 1 ? 1 - y[row] : y[row];                    // Wrong in 1% of rows.
    x[row][4] = y[row] == 2; // Marks the rare class only.
  }
  const Giveaways found = findGiveaways(x, y);
  EXPECT_THAT(found.features, ElementsAre(2, 3));
  EXPECT_EQ(found.scores[2], 1);
}

TEST(Giveaways, InRegression) {
  Random random(3);
  Matrix x = gaussian(200, 3, random);
  Vector y = sequence(200, [&](std::size_t i) { return x[i][0] + 0.5 * random.normal(); });
  for (std::size_t row = 0; row < 200; ++row) x[row][2] = std::exp(y[row]);
  y[5] = NAN;
  const Giveaways found = findGiveaways(x, y, {{}, Task::Regression});
  EXPECT_THAT(found.features, ElementsAre(2));
  EXPECT_EQ(found.rows.missing, 1u);
}

TEST(Giveaways, ManyFeaturesOnFewRowsSeparateByChanceAlone) {
  Random random(4);
  const Giveaways found =
      findGiveaways(gaussian(8, 3000, random), sequence(8, [](std::size_t i) { return i % 2; }));
  EXPECT_EQ(*std::max_element(found.scores.begin(), found.scores.end()), 1);
  EXPECT_THAT(found.features, IsEmpty());
}

TEST(Giveaways, BadInputNamesTheCause) {
  EXPECT_REFUSED(findGiveaways(Vector{1, 2, 3}, {1, 1, 1}), "one class only");
  EXPECT_REFUSED(findGiveaways(Vector{1, 2, 3}, {1, 0}), "sizes differ");
  EXPECT_REFUSED(findGiveaways(Vector{1, NAN, 3}, {1, 0, 1}), "NaN");
}

} // namespace
} // namespace leakproof::test
