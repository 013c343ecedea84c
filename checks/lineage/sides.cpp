#include "checks/lineage/sides.h"

namespace leakproof::lineage {
namespace {

Id earlier(Id a, Id b) { return a && b ? std::min(a, b) : a | b; }

} // namespace

facts::Place placeOf(const ir::Unit& unit, const ir::Function& function,
                     const ir::Location& given) {
  const ir::Location& where = given.line ? given : function.where;
  return {{unit.files[where.file], where.line, where.column, where.begin, where.end},
          function.name};
}

facts::Path Survey::pathTo(Id site) const {
  facts::Path path;
  for (; site; site = trace.sites[site].caller)
    if (const Site& each = trace.sites[site]; each.function && each.node)
      path.insert(path.begin(), placeOf(*each.unit, *each.function, each.node->where));
  return path;
}

bool Survey::isOf(Id rows, Id side) const {
  if (!sets.isWithin(rows, side)) return false;
  return sets[rows].role == sets[side].role || sets[rows].evidence == Evidence::Hint ||
         (sets[side].role == Role::None && !sets.firstCut(side, sets[rows].named));
}

bool Survey::hasSelection(Id rows, Id selection) const {
  return std::ranges::any_of(sets.chain(rows),
                             [&](Id step) { return sets[step].selection == selection; });
}

bool Survey::covers(Id rows, const Sides& sides) const {
  if (!shareTable(rows, sides.heldOut)) return false;
  const unsigned shared = sets[sets.commonAncestor(rows, sides.heldOut)].depth;
  const auto theirs = sets.chain(sides.heldOut);
  return std::ranges::all_of(sets.chain(rows), [&](Id step) {
    const Selection& mine = sets.selectionOf(step);
    if (sets[step].depth <= shared || hasSelection(sides.heldOut, sets[step].selection))
      return true;
    // A helper may call its parameter `train` whatever it is given.
    if (mine.kind == Selection::Name)
      return mine.role != Role::Train || sets[step].isMisnamed ||
             (mine.evidence == Evidence::Hint && !sets.firstCut(0, step));
    const auto bounds = [&](Term Selection::* end) {
      return mine.kind == Selection::Range && mine.last != anyTerm &&
             std::ranges::any_of(theirs, [&](Id other) {
               return sets.selectionOf(other).kind == Selection::Range &&
                      sets.selectionOf(other).*end == mine.last;
             });
    };
    const auto isOtherArm = [&](Id other) {
      const Selection& each = sets.selectionOf(other);
      return mine.kind == Selection::Other && each.kind == mine.kind &&
             each.name == (mine.name ^ 1);
    };
    if (bounds(&Selection::first) || std::ranges::any_of(theirs, isOtherArm)) return false;
    // All rows up to the end of the held-out ones have those, though the end is a quotient.
    if (mine.isCut)
      return terms.constant(mine.first) == 0 && bounds(&Selection::last) && !sides.areFolds();
    // The training side may be cut from these rows later, and the held-out side with it.
    return bounds(&Selection::last) || sides.areFolds() ||
           !hasSelection(sides.training, sets[step].selection) ||
           (sets.isWithin(sides.training, step) && sets.firstCut(step, sides.training) &&
            sets[step].site < sets[sides.heldOut].site);
  });
}

Id Survey::cutOf(Id side, Id other) const {
  if (!shareTable(side, other)) return 0;
  Id first = 0;
  const unsigned shared = sets[sets.commonAncestor(side, other)].depth;
  for (const Id step : sets.chain(side)) {
    const Selection& selection = sets.selectionOf(step);
    if (sets[step].depth <= shared || selection.kind == Selection::Name ||
        hasSelection(other, sets[step].selection))
      continue;
    if (selection.isCut) return step;
    if (!first) first = step;
  }
  return first;
}

Id Survey::firstAct(Id side, std::initializer_list<Trace::Act> acts, Id fit) const {
  Id first = 0;
  // A part of the side is made after it.
  for (auto each = trace.acts.lower_bound({side, Trace::Used}); each != trace.acts.end(); ++each)
    if (const auto& [key, event] = *each; std::ranges::count(acts, key.second) &&
                                          (!fit || event.fits.contains(fit)) &&
                                          isOf(key.first, side))
      first = earlier(first, event.site);
  return first;
}

Id Survey::firstMeeting(const Sides& sides, Id fit) const {
  Id first = 0;
  // Every set of rows may meet every other, so those of another side are passed over at once.
  for (Id rows = sides.heldOut; rows < sets.size(); ++rows) {
    if (!isOf(rows, sides.heldOut)) continue;
    for (auto each = trace.meetings.lower_bound({rows, sides.training});
         each != trace.meetings.end() && each->first.first == rows; ++each)
      if (const auto& [key, event] = *each; isOf(key.second, sides.training) &&
                                            !isOf(key.second, sides.heldOut) &&
                                            (!fit || event.fits.contains(fit)))
        first = earlier(first, event.site);
  }
  return first;
}

bool Survey::isInLoop(Id site, Id loop) const {
  for (site = trace.sites[site].loop; site; site = trace.sites[site].loop)
    if (site == loop) return true;
  return false;
}

bool Survey::isUsed(Id side) const {
  return firstAct(side,
                  {Trace::Used, Trace::Learned, Trace::Predicted, Trace::Handed, Trace::Folded});
}

bool Survey::isLearnedFrom(Id side) const {
  for (Id id = 1; id < trace.statistics.size(); ++id)
    if (trace.statistics[id].kind == Statistic::Model && isOf(trace.statistics[id].rows, side))
      return true;
  return firstAct(side, {Trace::Learned});
}

bool Survey::areCut(const Sides& sides) const {
  const auto isCut = [&](Id cut) { return cut && sets.selectionOf(cut).isCut; };
  return isCut(cutOf(sides.heldOut, sides.training)) || isCut(cutOf(sides.training, sides.heldOut));
}

bool Survey::areApart(Id a, Id b) const {
  if (!shareTable(a, b)) return true;
  const Id mine = cutOf(a, b), theirs = cutOf(b, a);
  return mine && theirs && (sets.selectionOf(mine).isCut || sets.selectionOf(theirs).isCut);
}

/// Whether variables name parts of the rows, one for their own role and one for another.
bool Survey::isCutIntoSides(Id whole) const {
  bool hasOwn = false, hasOther = false;
  for (Id rows = whole; rows < sets.size(); ++rows)
    if (sets[rows].named == rows && sets[rows].evidence > Evidence::Hint &&
        !sets[rows].isMisnamed && sets.isWithin(rows, whole) && sets.hasCut(whole, rows) &&
        sets[sets[sets[rows].parent].named].evidence == Evidence::Hint && isUsed(rows))
      (sets[rows].role == sets[whole].role ? hasOwn : hasOther) = true;
  return hasOwn && hasOther;
}

/// Rows from which a training side is cut are not held out, whatever they are called. These are the
/// other parts that are cut from them, and scored.
std::vector<Id> Survey::partsBesideTraining(Id whole) const {
  std::vector<Id> parts;
  if (sets.hasCut(0, whole)) return parts;
  for (const auto& [key, event] : trace.meetings) {
    const auto [heldOut, training] = key;
    if (sets[training].role != Role::Train || sets[training].evidence < Evidence::Name ||
        !sets.isWithin(training, whole) || !isOf(heldOut, whole))
      continue;
    if (const Id cut = cutOf(heldOut, training);
        cut && areApart(heldOut, training) && !std::ranges::count(parts, cut))
      parts.push_back(cut);
  }
  return parts;
}

/// A name that only confirms a hint makes no second side.
std::vector<Id> Survey::namedSides() const {
  std::vector<Id> sides;
  for (Id rows = 1; rows < sets.size(); ++rows) {
    if (!sets[rows].table || sets[rows].named != rows || sets[rows].isMisnamed ||
        trace.tables[sets[rows].table].isStream)
      continue;
    if (!isUsed(rows) && (sets[rows].role == Role::Train || sets[rows].evidence < Evidence::Name ||
                          !trace.speaksOfLearning))
      continue;
    if (sets[rows].evidence == Evidence::Hint && isCutIntoSides(rows)) continue;
    if (std::ranges::any_of(sides, [&](Id side) {
          return sets[side].role == sets[rows].role && sets.isWithin(rows, side);
        }))
      continue;
    std::vector<Id> parts;
    if (facts::isHeldOut(sets[rows].role)) parts = partsBesideTraining(rows);
    if (parts.empty()) parts.push_back(rows);
    sides.insert(sides.end(), parts.begin(), parts.end());
  }
  return sides;
}

/// The training side that held-out rows meet, or else the one that they were cut beside, or else
/// the last before them.
Id Survey::partnerOf(Id heldOut, const std::vector<Id>& candidates) const {
  const auto hasName = [&](Id side) {
    for (Id rows = side; rows < sets.size(); ++rows)
      if (sets[rows].evidence > Evidence::Hint && sets[rows].role == sets[side].role &&
          isOf(rows, side))
        return true;
    return false;
  };
  const bool isStrong = hasName(heldOut);
  Id best = 0;
  std::tuple<bool, bool, unsigned, bool, Id> bestFit;
  for (const Id training : candidates) {
    const bool meets = firstMeeting({training, heldOut});
    const bool isOneTable = shareTable(training, heldOut);
    const Id cut = cutOf(heldOut, training);
    const bool areNamed = isStrong && hasName(training);
    const bool isCut = cut && (sets.selectionOf(cut).isCut || cutOf(training, heldOut));
    if (isOneTable ? !areNamed && !isCut : !areNamed && !meets && !isLearnedFrom(training))
      continue;
    if (sets.isWithin(training, heldOut)) continue;
    if (trace.tables[sets[heldOut].table].isGenerated && !areNamed) continue;
    // Drawn weights that pass through a variable are no held-out rows.
    if (!isOneTable && trace.tables[sets[heldOut].table].isGenerated !=
                           trace.tables[sets[training].table].isGenerated)
      continue;
    const bool isBefore =
        sets[training].site < firstAct(heldOut, {Trace::Used, Trace::Predicted, Trace::Handed});
    const std::tuple fit(isOneTable, meets,
                         isOneTable ? sets[sets.commonAncestor(training, heldOut)].depth : 0,
                         isBefore, isBefore ? training : ~training);
    if (!best || fit > bestFit) std::tie(best, bestFit) = std::pair(training, fit);
  }
  return best;
}

std::vector<Sides> Survey::findSides() const {
  std::vector<Sides> found;
  std::vector<Id> training;
  const std::vector<Id> named = namedSides();
  std::ranges::copy_if(named, std::back_inserter(training),
                       [&](Id side) { return sets[side].role == Role::Train; });
  for (const Id side : named)
    if (facts::isHeldOut(sets[side].role))
      if (const Id partner = partnerOf(side, training)) found.push_back({partner, side});
  addByFlow(found);
  addFolds(found);
  if (found.empty()) addByCalls(found);
  return found;
}

} // namespace leakproof::lineage
