// Which sets of rows are the sides of a hold-out.
#pragma once

#include "checks/lineage/domain.h"

namespace leakproof::lineage {

/// Two sets of rows. Cross-validation that is not looked into has the same set for both.
struct Sides {
  Id training = 0;
  Id heldOut = 0;
  /// Roles that the rows were not named for come from their flow.
  bool isByFlow = false;

  bool areFolds() const { return training == heldOut; }
};

facts::Place placeOf(const ir::Unit& unit, const ir::Function& function, const ir::Location& given);

/// Questions about the trace, once the interpreter has finished.
class Survey {
public:
  explicit Survey(const Domain& domain)
      : trace(domain.trace), sets(domain.rowSets), terms(domain.terms) {}

  const Trace& trace;
  const RowSets& sets;
  const Terms& terms;

  std::vector<Sides> findSides() const;

  /// Whether the rows belong to the side, and not to a part that was cut from it for another role.
  bool isOf(Id rows, Id side) const;
  bool shareTable(Id a, Id b) const { return sets[a].table == sets[b].table; }
  /// Whether `rows` are known to include those of the held-out side.
  bool covers(Id rows, const Sides& sides) const;
  /// The selection that parts a side from the other, or 0.
  Id cutOf(Id side, Id other) const;
  /// The first time that the side's rows did one of these, and whether a fit had shaped any that
  /// did.
  Id firstAct(Id side, std::initializer_list<Trace::Act> acts, Id fit = 0) const;
  /// The same, for held-out rows that meet the training rows or a statistic of them.
  Id firstMeeting(const Sides& sides, Id fit = 0) const;
  bool isUsed(Id side) const;
  /// Whether one side is known to leave out rows of the table that both are of.
  bool areCut(const Sides& sides) const;
  bool isInLoop(Id site, Id loop) const;
  facts::Path pathTo(Id site) const;

  // Folds (cross_validation.cpp). `use` is where the held-out rows meet the model.
  bool isCrossValidated(const Sides& sides, Id use) const;
  Id loopOverFolds(const Sides& sides, Id use) const;
  /// Whether a range that no counter moves was still seen with other bounds.
  bool hasMoved(Id range) const;
  Trace::Act foldingOf(const Sides& sides) const;

private:
  bool dealsIntoSeveral(Id rows) const;
  bool hasSelection(Id rows, Id selection) const;
  bool isLearnedFrom(Id side) const;
  bool isCutIntoSides(Id whole) const;
  bool areApart(Id a, Id b) const;
  std::vector<Id> partsBesideTraining(Id whole) const;
  std::vector<Id> namedSides() const;
  Id partnerOf(Id heldOut, const std::vector<Id>& candidates) const;
  bool speaks() const { return trace.speaksOfLearning || trace.speaksOfScores; }
  bool isGenerated(Id rows) const { return trace.tables[sets[rows].table].isGenerated; }

  // Without names (unnamed_sides.cpp).
  bool leavesOneOut(Id rows, Id others, Id meeting) const;
  Id sideAround(Id rows, Id other) const;
  bool isScored(Id side) const;
  bool standsApart(Id heldOut, Id training) const;
  std::optional<Sides> sidesOfMeeting(Id heldOut, Id training) const;
  void addByFlow(std::vector<Sides>& found) const;
  void addFolds(std::vector<Sides>& found) const;
  void addByCalls(std::vector<Sides>& found) const;
};

} // namespace leakproof::lineage
