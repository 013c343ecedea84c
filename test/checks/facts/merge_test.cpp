// Where the two passes disagree. Each test shows a fault that stands, and the fact that drops it.
#include "checks/facts/merge.h"
#include "checks/facts/paths.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace leakproof::facts {
namespace {

/// The calls at these lines, starting in `main`.
Path at(std::initializer_list<std::uint32_t> lines) {
  Path path;
  for (const std::uint32_t line : lines)
    path.push_back({{"main.cpp", line}, path.empty() ? "main" : "helper"});
  return path;
}

/// Both passes see one table that is split at line 10, trained on at 20 and scored at 30.
class Merge : public testing::Test {
protected:
  Merge() {
    const HoldOut holdOut{
        .isUsed = true, .split = {at({10})}, .trained = at({20, 120}), .scored = at({30})};
    lineage_ = exact_ = {.tables = {{at({1})}}, .holdOuts = {holdOut}};
    coarse().training = {0, Role::Train, Evidence::Name, "train"};
    coarse().heldOut = {0, Role::Test, Evidence::Name, "test"};
    listed().evaluation = 0;
  }

  HoldOut& coarse() { return lineage_.holdOuts[0]; }
  HoldOut& listed() { return exact_.holdOuts[0]; }
  HoldOut merged() const { return merge(lineage_, exact_).holdOuts.at(0); }
  bool hasFitOn(Fit::Saw rows) const { return std::ranges::count(merged().fits, rows, &Fit::saw); }

  Facts lineage_, exact_;
};

TEST(Paths, ACallIsAlongWhatItLeadsTo) {
  EXPECT_TRUE(areAlong(at({5}), at({5, 50})));
  EXPECT_FALSE(areAlong(at({6}), at({5, 50})));
  EXPECT_FALSE(areAlong({}, {}));
}

TEST_F(Merge, AStatementThatChangesRowsInPlaceMakesNoCopies) {
  listed().copied = at({5, 50});
  lineage_.rewrites = {at({6})};
  EXPECT_EQ(merged().copied, at({5, 50}));
  lineage_.rewrites = {at({5})};
  EXPECT_TRUE(merged().copied.empty());
}

TEST_F(Merge, AFitInsideTheTrainerStandsOnlyIfLineageSeesIt) {
  listed().fits = {{.statistic = at({20, 110}), .saw = Fit::BothSides, .step = 1}};
  EXPECT_FALSE(hasFitOn(Fit::BothSides));
  coarse().fits = {{.statistic = at({20, 110}), .saw = Fit::TrainingRows}};
  EXPECT_TRUE(hasFitOn(Fit::BothSides));
}

TEST_F(Merge, AFaultOnSidesUnlikeTheNamedOnesIsAMisreading) {
  listed().labelInFeatures = at({5});
  EXPECT_EQ(merged().labelInFeatures, at({5}));
  listed().split = {at({1}), at({2})};
  EXPECT_TRUE(merged().labelInFeatures.empty());
}

TEST_F(Merge, FoldsThatAreCutAtTheTrainingAreAMisreading) {
  listed().labelInFeatures = at({5});
  listed().isCrossValidated = true;
  EXPECT_EQ(merged().labelInFeatures, at({5}));
  listed().split = {listed().trained};
  EXPECT_TRUE(merged().labelInFeatures.empty());
}

TEST_F(Merge, ATrainingOnAllRowsAtAFitsStatementIsThatFit) {
  listed().overlap = Overlap::Whole;
  listed().trained = at({5});
  EXPECT_EQ(merged().overlap, Overlap::Whole);
  coarse().fits = {{.statistic = at({5}), .saw = Fit::BothSides, .shapesTraining = true}};
  EXPECT_EQ(merged().overlap, Overlap::None);
}

TEST_F(Merge, AFitOfTheTrainingSideIsNoneOnTestRowsUnlessItRunsOnBoth) {
  listed().fits = {{.statistic = at({15}), .saw = Fit::HeldOutRows, .step = 1}};
  coarse().fits = {{.statistic = at({15}), .saw = Fit::TrainingRows, .shapesTraining = true}};
  EXPECT_FALSE(hasFitOn(Fit::HeldOutRows));
  coarse().fits.push_back({.statistic = at({15}), .saw = Fit::HeldOutRows});
  EXPECT_EQ(std::ranges::count(merged().fits, Fit::HeldOutRows, &Fit::saw), 2);
}

TEST_F(Merge, WhatAParserComparesIsNoScoreOfTheNamedSides) {
  lineage_.tables[0].load = at({1, 100});
  EXPECT_EQ(merge(lineage_, exact_).holdOuts.size(), 1);
  listed().scored = at({1, 105});
  const Facts apart = merge(lineage_, exact_);
  ASSERT_EQ(apart.holdOuts.size(), 2);
  EXPECT_EQ(apart.holdOuts[1].scored, at({30}));
}

TEST_F(Merge, AFurtherHoldOutWithNoNameStaysOnlyWithAFault) {
  lineage_.holdOuts.push_back(
      {.heldOut = {.role = Role::Validation}, .isUsed = true, .split = {at({10})}});
  EXPECT_EQ(merge(lineage_, exact_).holdOuts.size(), 1);
  lineage_.holdOuts[1].fits = {{.statistic = at({5}), .saw = Fit::BothSides}};
  EXPECT_EQ(merge(lineage_, exact_).holdOuts.size(), 2);
}

} // namespace
} // namespace leakproof::facts
