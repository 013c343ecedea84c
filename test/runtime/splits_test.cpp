#include "leakproof/splits.h"

#include "test/runtime/support.h"

#include <numeric>
#include <set>

namespace leakproof::test {
namespace {

Dataset labelled(std::size_t rows, std::size_t classes = 3) {
  return {{}, sequence(rows, [&](std::size_t i) { return i % classes; })};
}

FoldOptions folds(std::size_t count, std::uint64_t seed = 0) { return {{{seed}}, count}; }

Indices range(std::size_t from, std::size_t to) {
  Indices rows(to - from);
  std::iota(rows.begin(), rows.end(), from);
  return rows;
}

Indices joined(std::initializer_list<Indices> parts) {
  Indices rows;
  for (const Indices& part : parts) rows.insert(rows.end(), part.begin(), part.end());
  std::sort(rows.begin(), rows.end());
  return rows;
}

double countOf(const Dataset& data, const Indices& rows, double label) {
  const Vector labels = data.targets.select(rows);
  return static_cast<double>(std::count(labels.begin(), labels.end(), label));
}

bool shareAGroup(const Dataset& data, const Indices& a, const Indices& b) {
  const Vector left = data.groups.select(a), right = data.groups.select(b);
  return std::find_first_of(left.begin(), left.end(), right.begin(), right.end()) != left.end();
}

TEST(Folds, PartitionEvenlyAndStratify) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const std::size_t rows = 2 + random.below(80), count = 2 + random.below(rows - 1);
    const Dataset data(
        {}, sequence(rows, [&](std::size_t) { return random.below(1 + random.below(4)); }));
    const Folds made = makeFolds(data, folds(count, seed));
    ASSERT_EQ(made.size(), count);
    Indices heldOut;
    for (std::size_t i = 0; i < count; ++i) {
      const Fold fold = made[i];
      ASSERT_EQ(joined({fold.train, fold.test}), range(0, rows));
      ASSERT_LE(fold.test.size() - rows / count, 1u);
      for (const double label : {0, 1, 2, 3})
        ASSERT_LT(std::abs(countOf(data, fold.test, label) -
                           countOf(data, range(0, rows), label) / count),
                  1);
      heldOut = joined({heldOut, fold.test});
    }
    ASSERT_EQ(heldOut, range(0, rows));
  }
}

TEST(Folds, LeaveOneOut) {
  const Folds made = makeFolds(labelled(100000), folds(leaveOneOut));
  EXPECT_EQ(made.size(), 100000u);
  EXPECT_EQ(made[99999].test.size(), 1u);
  EXPECT_EQ(made.description(), "leave-one-out");
}

TEST(Folds, RepeatsAndSeedsDiffer) {
  FoldOptions options = folds(3);
  options.repeats = 2;
  const Folds made = makeFolds(labelled(60), options);
  EXPECT_EQ(made.description(), "3 stratified folds, repeated 2 times");
  EXPECT_NE(made[0].test, made[3].test);
  EXPECT_EQ(joined({made[3].test, made[4].test, made[5].test}), range(0, 60));
  EXPECT_EQ(made[0].test, makeFolds(labelled(60), folds(3))[0].test);
  EXPECT_NE(made[0].test, makeFolds(labelled(60), folds(3, 1))[0].test);
}

TEST(Folds, KeepGroupsWholeAndEven) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Dataset data;
    data.groups = sequence(600, [&](std::size_t i) { return i < 60 ? i : random.below(60); });
    data.targets = sequence(600, [&](std::size_t i) { return data.groups[i] < 12; });
    FoldOptions options = folds(4, seed);
    options.repeats = 2;
    const Folds made = makeFolds(data, options);
    for (std::size_t i = 0; i < made.size(); ++i) {
      ASSERT_FALSE(shareAGroup(data, made[i].train, made[i].test));
      ASSERT_NEAR(made[i].test.size(), 150, 25);
      ASSERT_NEAR(countOf(data, made[i].test, 1), countOf(data, range(0, 600), 1) / 4, 15);
    }
    ASSERT_NE(made[0].test, made[4].test);
    ASSERT_EQ(makeFolds(data, folds(leaveOneOut)).size(), 60u);
  }
}

TEST(Folds, TimeSeriesGoForwardWithAGap) {
  Dataset data = labelled(12);
  data.timeSeries = true;
  data.gap = 2;
  const Folds made = makeFolds(data, folds(3));
  EXPECT_EQ(made[0].train, range(0, 1));
  EXPECT_EQ(made[0].test, range(3, 6));
  EXPECT_EQ(made[2].train, range(0, 7));
  EXPECT_EQ(makeFolds(data, folds(leaveOneOut)).size(), 9u);
  EXPECT_REFUSED(makeFolds(data, folds(5)), "no rows to train on");
  EXPECT_REFUSED(makeFolds(data, {{}, 3, 2}), "cannot be repeated");
  data.reserved = {10, 11};
  EXPECT_EQ(makeFolds(data, folds(2))[1].test.back(), 7u);
  data.reserved = {4};
  EXPECT_REFUSED(makeFolds(data), "must be its last");
}

TEST(Folds, CapIsSpreadEvenly) {
  const Dataset data({}, sequence(1000, [](std::size_t i) { return i >= 800; }));
  FoldOptions options = folds(5);
  options.maxRows = 100;
  const Folds made = makeFolds(data, options);
  for (std::size_t i = 0; i < 5; ++i) {
    EXPECT_EQ(made[i].train.size(), 80u);
    EXPECT_EQ(made[i].test.size(), 20u);
    EXPECT_EQ(countOf(data, made[i].test, 1), 4);
  }
}

TEST(Folds, SkipReservedRowsAndMissingTargets) {
  Dataset data({}, {0, 1, NAN, 0, 1, -1, 0, 1});
  data.missingTarget = -1;
  data.reserved = {7, 0};
  const Fold fold = makeFolds(data, folds(2))[0];
  EXPECT_EQ(joined({fold.train, fold.test}), (Indices{1, 3, 4, 6}));
}

TEST(Folds, BadInputNamesTheCause) {
  EXPECT_REFUSED(makeFolds(labelled(4), folds(5)), "more folds than rows: 5 folds of 4 rows");
  EXPECT_REFUSED(makeFolds(labelled(4), folds(1)), "at least 2 folds");
  EXPECT_REFUSED(makeFolds(labelled(0)), "empty");
  Dataset data = labelled(6);
  data.groups = {1, 1, 1, 2, 2, 2};
  EXPECT_REFUSED(makeFolds(data, folds(3)), "more folds than groups");
  data.reserved = {5};
  EXPECT_REFUSED(makeFolds(data, folds(2)), "row 3 shares its group");
  data.reserved = {6};
  EXPECT_REFUSED(makeFolds(data, folds(2)), "no row 6");
  data.groups = {1, 2};
  EXPECT_REFUSED(makeFolds(data), "2 of groups");
  data = labelled(6);
  data.gap = 1;
  EXPECT_REFUSED(makeFolds(data), "time series");
}

TEST(Split, TrainDevAndTest) {
  const Dataset data({}, sequence(100, [](std::size_t i) { return i < 20; }));
  const Split split = splitRows(data, {{}, 0.1, 0.2});
  EXPECT_EQ(joined({split.train, split.dev, split.test}), range(0, 100));
  EXPECT_EQ(split.dev.size(), 10u);
  EXPECT_EQ(split.test.size(), 20u);
  EXPECT_EQ(countOf(data, split.dev, 1), 2);
  EXPECT_EQ(countOf(data, split.test, 1), 4);
  EXPECT_EQ(splitRows(data, {{}, 0, 0.07}).test.size(), 7u);
  EXPECT_REFUSED(splitRows(data, {{}, 0.5, 0.5}), "sum under 1");
  EXPECT_REFUSED(splitRows(labelled(1)), "none to train on");
}

TEST(Split, KeepsGroupsWhole) {
  Dataset data = labelled(100);
  data.groups = sequence(100, [](std::size_t i) { return i / 5; });
  const Split split = splitRows(data, {{}, 0.2, 0.2});
  EXPECT_EQ(joined({split.train, split.dev, split.test}), range(0, 100));
  EXPECT_EQ(split.test.size(), 20u);
  EXPECT_FALSE(shareAGroup(data, split.train, joined({split.dev, split.test})));
  EXPECT_FALSE(shareAGroup(data, split.dev, split.test));
}

TEST(Split, OfATimeSeriesIsInOrder) {
  Dataset data = labelled(20);
  data.timeSeries = true;
  data.gap = 1;
  const Split split = splitRows(data, {{}, 0.2, 0.25});
  EXPECT_EQ(split.train, range(0, 9));
  EXPECT_EQ(split.dev, range(10, 14));
  EXPECT_EQ(split.test, range(15, 20));
}

} // namespace
} // namespace leakproof::test
