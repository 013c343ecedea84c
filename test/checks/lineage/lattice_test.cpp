// Seeded properties of the lattice and of the functions on it.
#include "checks/lineage/domain.h"

#include <gtest/gtest.h>

#include <random>

namespace leakproof::lineage {
namespace {

constexpr int rounds = 1500;

class Values : public testing::Test {
protected:
  Values() {
    for (Id table = 1; table <= 4; ++table) {
      rows_.push_back(d.rowSets.whole(d.trace.tables.add({table})));
      rows_.push_back(d.rowSets.pick(rows_.back(), d.cut(table)));
    }
  }

  unsigned below(unsigned limit) { return chance_() % limit; }
  Id someRows() { return rows_[below(rows_.size())]; }

  Set someSet() {
    Set::Items items;
    for (unsigned count = below(3); count > 0; --count) items.push_back(1 + below(4));
    return d.sets.of(items);
  }

  const Route* someRoute() {
    Route route{.object = {.loops = below(4)}, .isView = false};
    for (unsigned count = below(3); count > 0; --count)
      route.steps.push_back({.position = d.make(Data{.term = anyTerm, .loops = below(4)})});
    return d.make(route);
  }

  Value someLeaf() {
    Cells cells;
    for (unsigned count = below(3); count > 0; --count)
      cells.push_back({someRows(), below(4),
                       std::uint16_t(below(2) * Cell::along(below(2), below(2))),
                       std::uint8_t(Cell::Direct | below(2) * Cell::Modelled), below(2)});
    Data leaf{.term = below(2) ? d.terms.of(double(below(3))) : anyTerm,
              .loops = below(4),
              .cells = d.make(cells)};
    if (below(3) == 0)
      leaf.statistics = d.sets.of({d.trace.statistics.add({Statistic::Summary, someRows(), 1})});
    if (below(4) == 0) {
      leaf.targets = someSet();
      leaf.route = someRoute();
    }
    return d.make(leaf);
  }

  Value some(int height = 3) {
    switch (height == 0 ? below(2) : below(5)) {
    case 0: return below(4) ? someLeaf() : nullptr;
    case 1: return someLeaf();
    case 2: return d.containerOf(some(height - 1), d.terms.of(double(below(2))));
    default:
      return d.withField(d.withField(nullptr, 1, some(height - 1)), 2 + below(2), some(height - 1));
    }
  }

  /// The tables that it came from, by a row or by a statistic.
  std::set<Id> tablesOf(Value value, bool withStatistics) {
    std::set<Id> tables;
    const Value leaf = d.flatten(value);
    for (const Cell& cell : cellsOf(leaf)) tables.insert(d.rowSets[cell.rows].table);
    for (const Id id : withStatistics ? dataOf(leaf).statistics : Set())
      tables.insert(d.rowSets[d.trace.statistics[id].rows].table);
    return tables;
  }

  Domain d;

private:
  std::mt19937 chance_{1};
  std::vector<Id> rows_;
};

TEST_F(Values, JoinIsACommutativeIdempotentAssociativeUpperBound) {
  int incomparable = 0;
  for (int round = 0; round < rounds; ++round) {
    const Value a = some(), b = some(), c = some(), both = d.join(a, b);
    // The memo of joins would hide an asymmetry, so the other order goes through a third value.
    ASSERT_EQ(d.join(both, c), d.join(d.join(c, b), a)) << round;
    ASSERT_EQ(d.join(both, c), d.join(a, d.join(b, c))) << round;
    ASSERT_EQ(d.join(a, a), a);
    ASSERT_EQ(d.join(a, nullptr), a);
    ASSERT_TRUE(d.isAtMost(a, both) && d.isAtMost(b, both)) << round;
    incomparable += both != a && both != b;
  }
  EXPECT_GT(incomparable, rounds / 2);
}

TEST_F(Values, AnyNumberIsTheTopOfNumbers) {
  const Value top = d.number(anyTerm);
  EXPECT_EQ(d.join(d.number(1.0), d.number(2.0)), top);
  EXPECT_EQ(d.join(top, d.number(3.0)), top);
  EXPECT_NE(top, nullptr);
  EXPECT_FALSE(d.truthOf(top));
}

TEST_F(Values, WideningOfTallValuesLosesNoTable) {
  for (int round = 0; round < rounds / 10; ++round) {
    const Value inner = some();
    Value tall = inner;
    for (int level = 0; level < 40; ++level)
      tall = level % 2 ? d.containerOf(tall) : d.withField(nullptr, 1, tall);
    ASSERT_LT(dataOf(tall).height, 12);
    ASSERT_EQ(tablesOf(tall, true), tablesOf(inner, true));
  }
}

TEST_F(Values, WritesAreMonotone) {
  for (int round = 0; round < rounds; ++round) {
    const Value small = some(), large = d.join(small, some()), record = some();
    ASSERT_TRUE(d.isAtMost(d.containerOf(small), d.containerOf(large))) << round;
    ASSERT_TRUE(d.isAtMost(d.withField(record, 1, small), d.withField(record, 1, large))) << round;
  }
}

TEST_F(Values, NoTransferKeepsFewerTablesOfALargerValue) {
  for (int round = 0; round < rounds; ++round) {
    const Value small = some(), large = d.join(small, some()), other = some();
    const Route* route = someRoute();
    const auto expectMonotone = [&](const char* name, bool withStatistics, auto transfer) {
      EXPECT_TRUE(std::ranges::includes(tablesOf(transfer(large), withStatistics),
                                        tablesOf(transfer(small), withStatistics)))
          << name << " in round " << round;
    };
    expectMonotone("element", true, [&](Value x) { return d.element(x); });
    expectMonotone("field", true, [&](Value x) { return d.field(x, 1); });
    expectMonotone("reached", true, [&](Value x) { return d.reached(x, route); });
    expectMonotone("reduce", true, [&](Value x) { return d.reduce(x, 0); });
    expectMonotone("placed", false, [&](Value x) { return d.placed(x, route, false); });
    expectMonotone("add", true, [&](Value x) { return d.combine(ir::Operator::Add, x, other); });
  }
}

TEST_F(Values, ASumOverTheRowsOfALoopBecomesASummaryWhenItEnds) {
  const Id rows = someRows();
  const Value cell =
      d.make(Data{.term = anyTerm, .cells = d.make(Cells{{rows, 1, 0, Cell::Direct}})});
  const ir::Node write;
  d.here.node = &write;
  const Value sum = d.placed(cell, nullptr, true);
  EXPECT_TRUE(d.has(d.close(sum, 0, 1, false)->statistics, Statistic::Running));
  EXPECT_TRUE(d.has(d.close(sum, 0, 1, true)->statistics, Statistic::Summary));
  // A plain copy leaves the last row behind, which is no statistic.
  EXPECT_FALSE(d.close(d.placed(cell, nullptr, false), 0, 1, true)->hasStatistics);
}

TEST(RowNumbers, TakeTheNameThatACallerGivesThem) {
  Domain d;
  const Id inHelper = d.naming(Role::Test, Evidence::Name, "testRows", 2);
  const Id inCaller = d.rowSets.pick(inHelper, d.naming(Role::Train, Evidence::Name, "train", 1));
  EXPECT_EQ(d.rowSets[inCaller].role, Role::Train);
}

} // namespace
} // namespace leakproof::lineage
