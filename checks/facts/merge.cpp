#include "checks/facts/merge.h"

#include "checks/facts/paths.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace leakproof::facts {
namespace {

using HoldOuts = std::vector<HoldOut>;

template <class Item>
void append(std::vector<Item>& all, std::vector<Item>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

void absorb(Side& into, Side other) {
  other.holders = std::move(into.holders);
  other.table = into.table;
  if (other.evidence > Evidence::None && other.evidence != Evidence::Flow &&
      (into.evidence == Evidence::Flow || other.evidence > into.evidence))
    into = std::move(other);
  else
    into.holders = std::move(other.holders);
}

/// Features and labels, or two ways of cutting, reach one training as one hold-out.
bool areTwins(const HoldOut& a, const HoldOut& b) {
  const auto meet = [&](const Path& mine, const Path& theirs) {
    return !mine.empty() && !theirs.empty() &&
           areOnOneLine(mine[anchorIn(mine, a)].where, theirs[anchorIn(theirs, a)].where);
  };
  return a.heldOut.role == b.heldOut.role && a.isCrossValidated == b.isCrossValidated &&
         (meet(a.split[0], b.split[0]) || meet(a.trained, b.trained) || meet(a.scored, b.scored));
}

HoldOuts withoutTwins(const HoldOuts& all) {
  // Those that are used come first, and a single split before folds.
  std::multimap<std::pair<bool, bool>, HoldOut> inOrder;
  for (const HoldOut& each : all)
    inOrder.emplace(std::pair(each.isCrossValidated, !each.isUsed), each);
  HoldOuts distinct;
  for (HoldOut& holdOut : inOrder | std::views::values) {
    const auto twin = std::ranges::find_if(
        distinct, [&](const HoldOut& each) { return areTwins(each, holdOut); });
    if (twin == distinct.end())
      distinct.push_back(std::move(holdOut));
    else
      facts::absorb(*twin, std::move(holdOut));
  }
  return distinct;
}

bool shareScore(const HoldOut& exact, const HoldOut& coarse) {
  return areAlong(exact.scored, coarse.scored) || areAlong(exact.scored, coarse.predicted);
}

/// Grows with the places that two hold-outs have in common. The score tells most, since a test and
/// a validation share their training, and often their split.
unsigned likeness(const HoldOut& exact, const HoldOut& coarse, const std::vector<Table>& tables) {
  const auto shareLoad = [&](const Side& side) {
    return std::ranges::any_of(exact.otherTables, [&](std::size_t table) {
      const Table &mine = tables[table], &theirs = tables[side.table];
      return areAlong(mine.load, theirs.load) || (mine.isGenerated && theirs.isGenerated) ||
             (!mine.name.empty() && mine.name == theirs.name);
    });
  };
  unsigned bits = 0;
  for (const bool isShared :
       {shareScore(exact, coarse),
        std::ranges::count(exact.heldOut.holders, coarse.heldOut.variable) > 0 &&
            !coarse.heldOut.variable.empty(),
        areAlong(exact.split[0], coarse.split[0]), areAlong(exact.trained, coarse.trained),
        shareLoad(coarse.heldOut)})
    bits = 2 * bits + isShared;
  // What is compared while the rows are still being read, as in a parser, is no score of theirs.
  const Path& load = tables[coarse.heldOut.table].load;
  const bool isInLoader = load.size() > 1 && exact.scored.size() > 1 &&
                          load[0] == exact.scored[0] && !coarse.split[0].empty() &&
                          load[0] != coarse.split[0][0];
  return isInLoader ? 0 : bits;
}

bool isNamedTest(const HoldOut& each) {
  return each.heldOut.role == Role::Test && each.heldOut.evidence != Evidence::Flow;
}

/// Exact rows may name the call that gives a statement its value.
bool areOneStatement(const Path& statement, const Path& place) {
  return place.size() >= statement.size() &&
         std::equal(statement.begin(), statement.end(), place.begin(),
                    [](const Place& a, const Place& b) { return areOnOneLine(a.where, b.where); });
}

/// Copies that are made once the sides have parted stay on their side.
bool areCopiesHarmless(const Path& copied, const HoldOuts& named) {
  const auto isEarlier = [&](const Path& place) {
    return !place.empty() && runsBefore(place, copied) && !areAlong(place, copied);
  };
  return std::ranges::all_of(named, [&](const HoldOut& each) {
    return (each.heldOut.role == Role::Validation && std::ranges::any_of(named, isNamedTest)) ||
           isEarlier(each.heldOut.named) ||
           (each.split.size() == 1 && !each.isCrossValidated && isEarlier(each.split[0]));
  });
}

/// Whether lineage saw the statistic read only rows that are named for training, or stand in for
/// such a fit only if that is missing.
bool isOfTrainingRows(const Path& statistic, const HoldOuts& named) {
  bool isSeen = false;
  for (const HoldOut& holdOut : named)
    for (const Fit& fit : holdOut.fits) {
      if (!areAlong(statistic, fit.statistic)) continue;
      if ((fit.saw != Fit::TrainingRows && !fit.comesWithTrainingFit) ||
          holdOut.training.variable.empty())
        return false;
      isSeen = true;
    }
  return isSeen;
}

/// Whether lineage saw the statistic made of a named training side, and applied to that, though a
/// validation part may be cut from it later.
bool isOfTrainingSide(const Path& statistic, const HoldOuts& named) {
  bool isSeen = false;
  for (const HoldOut& holdOut : named)
    for (const Fit& fit : holdOut.fits) {
      if (fit.statistic != statistic || holdOut.training.variable.empty()) continue;
      if (fit.saw == Fit::HeldOutRows) return false;
      isSeen |= fit.saw == Fit::TrainingRows && fit.shapesTraining;
    }
  return isSeen;
}

/// Rows that are changed in place, a block or a stride at a time, look folded to exact rows.
bool onlyApplies(const Path& statistic, const HoldOuts& named) {
  bool applies = false;
  for (const HoldOut& holdOut : named)
    for (const Fit& fit : holdOut.fits) {
      const bool isThere = !fit.application.empty() && fit.application.back() == statistic.back();
      if (fit.statistic == statistic || (isThere && fit.saw == Fit::HeldOutRows)) return false;
      applies |= isThere;
    }
  return applies;
}

/// Whether lineage knows the statement as that of a fit, beside a training on the named side.
bool isPreprocessing(const Path& trained, const HoldOuts& named) {
  return !trained.empty() && std::ranges::any_of(named, [&](const HoldOut& each) {
    return !each.training.variable.empty() && std::ranges::any_of(each.fits, [&](const Fit& fit) {
      return fit.shapesTraining && areOnOneLine(fit.statistic.back().where, trained.back().where);
    });
  });
}

bool isChosenOnValidation(const HoldOuts& named) {
  const auto isSaidToTune = [](const HoldOut& each) {
    return each.heldOut.role == Role::Validation && each.heldOut.evidence == Evidence::Comment;
  };
  const auto validates = [](const HoldOut& each) {
    return each.heldOut.role == Role::Validation && !each.selection.empty();
  };
  const auto isOnlyFolds = [](const HoldOut& each) {
    return each.isCrossValidated && each.heldOut.variable.empty() && !each.isPrintedAsTest;
  };
  const auto picksOnTest = [](const HoldOut& each) {
    return isNamedTest(each) && !each.selection.empty();
  };
  return std::ranges::all_of(named, isSaidToTune) || std::ranges::all_of(named, isOnlyFolds) ||
         (std::ranges::any_of(named, validates) && std::ranges::any_of(named, isNamedTest) &&
          std::ranges::none_of(named, picksOnTest));
}

/// Whether the way to a place leads through the call that trains, or through a function that is
/// named for a model and does not hold the split.
bool isInsideModel(const Path& place, const HoldOut& holdOut, const Facts& lineage) {
  if (place.empty() || holdOut.trained.empty()) return false;
  const std::size_t depth = anchorIn(holdOut.trained, holdOut);
  return (depth + 1 < place.size() && depth + 1 < holdOut.trained.size() &&
          !runsBefore(holdOut.trained, holdOut.split[0]) &&
          std::equal(place.begin(), place.begin() + depth + 1, holdOut.trained.begin())) ||
         std::any_of(place.begin() + anchorIn(place, holdOut) + 1, place.end(),
                     [&](const Place& each) { return lineage.models.contains(each.function); });
}

/// Whether the program names its sides, and exact rows have none like them: one table or two,
/// and parted outside the model.
bool areSidesMisread(const HoldOut& exact, const Facts& lineage) {
  const auto isNamed = [](const HoldOut& each) {
    return each.isUsed && each.heldOut.evidence != Evidence::Flow;
  };
  const auto shape = [&](const HoldOut& each) {
    const Path& split = each.split[0];
    return std::pair(each.split.size() == 1 || each.split[1] == each.scored,
                     !split.empty() && lineage.models.contains(split.back().function));
  };
  const bool isCutByTraining = exact.isCrossValidated && exact.split[0] == exact.trained &&
                               std::ranges::none_of(lineage.holdOuts, &HoldOut::isCrossValidated);
  return std::ranges::any_of(lineage.holdOuts, isNamed) &&
         (isCutByTraining || !std::ranges::count(lineage.holdOuts, shape(exact), shape));
}

/// Exact rows tell a model's own sums and lists from preprocessing by guesses. A fault that they
/// find inside a model, or on sides that they misread, stands only if lineage sees it too.
void dropModelInsides(HoldOut& exact, const Facts& lineage) {
  const auto isSeen = [&](const Fit& fit) {
    return std::ranges::any_of(lineage.holdOuts, [&](const HoldOut& each) {
      return std::ranges::any_of(
          each.fits, [&](const Fit& other) { return areAlong(fit.statistic, other.statistic); });
    });
  };
  const bool isMisread = areSidesMisread(exact, lineage);
  std::erase_if(exact.fits, [&](const Fit& fit) {
    return fit.step && (isMisread || isInsideModel(fit.statistic, exact, lineage)) && !isSeen(fit);
  });
  if (isMisread || isInsideModel(exact.copied, exact, lineage)) exact.copied.clear();
  if (isMisread) {
    exact.selection.clear();
    exact.labelInFeatures.clear();
  }
  if (exact.labelInFeatures != exact.trained && !exact.labelInFeatures.empty() &&
      !exact.trained.empty() && exact.labelInFeatures.back() == exact.trained.back())
    exact.labelInFeatures.clear();
  if (exact.overlap == Overlap::KeptModel &&
      std::ranges::all_of(lineage.holdOuts, &HoldOut::isByNeighbours))
    exact.overlap = Overlap::None;
}

void dropContradicted(HoldOut& exact, const HoldOuts& named) {
  if (areCopiesHarmless(exact.copied, named)) exact.copied.clear();
  if (exact.overlap == Overlap::Whole && isPreprocessing(exact.trained, named))
    exact.overlap = Overlap::None;
  if (exact.overlap == Overlap::Partial && std::ranges::all_of(named, &HoldOut::areAdjacent))
    exact.overlap = Overlap::None;
  if (isChosenOnValidation(named)) exact.selection.clear();
  std::erase_if(exact.fits, [&](const Fit& fit) {
    return fit.saw == Fit::HeldOutRows &&
           (onlyApplies(fit.statistic, named) ||
            (!fit.shapesTraining && isOfTrainingSide(fit.statistic, named)));
  });
  for (Fit& fit : exact.fits)
    if (fit.saw == Fit::HeldOutRows && !fit.shapesTraining &&
        isOfTrainingRows(fit.statistic, named))
      fit.saw = Fit::TrainingRows;
}

/// Only a comment of the user's outranks a list of the rows.
void dropSettled(HoldOut& coarse, const HoldOut& exact) {
  if (coarse.heldOut.evidence == Evidence::Comment) return;
  // Folds are not the one split that the program names.
  if (exact.isCrossValidated && !coarse.isCrossValidated && isNamedTest(coarse)) return;
  std::erase_if(coarse.fits, [&](const Fit& fit) {
    const auto isSame = [&](const Path& other) { return areAlong(other, fit.statistic); };
    // Rows that are named for the test and scaled by themselves need to be shown apart.
    const bool isOnTest = fit.saw == Fit::HeldOutRows && !fit.shapesTraining;
    return std::ranges::any_of(exact.settled, isSame) &&
           (!isOnTest || std::ranges::none_of(exact.fits, [&](const Fit& other) {
             return isSame(other.statistic) && other.saw != Fit::TrainingRows && !other.step;
           }));
  });
}

/// Unnamed or unused, and with nothing at fault, a hold-out on a table whose rows were
/// listed is a misreading of one that exact rows have. So is one that gives the same score.
bool addsNothing(const HoldOut& coarse, const HoldOut& exact) {
  const bool isSame = shareScore(exact, coarse);
  return (coarse.heldOut.variable.empty() || !coarse.isUsed || isSame) &&
         (coarse.selection.empty() || (isSame && !exact.selection.empty())) &&
         coarse.losses.empty() && std::ranges::none_of(coarse.fits, [](const Fit& fit) {
           return fit.saw == Fit::BothSides || fit.saw == Fit::HeldOutRows;
         });
}

/// The likest pairs first. Lineage's hold-outs that are left over go last.
HoldOuts paired(HoldOuts exact, HoldOuts coarse, const std::vector<Table>& tables) {
  std::vector<std::tuple<unsigned, std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < exact.size(); ++i)
    for (std::size_t k = 0; k < coarse.size(); ++k)
      if (const unsigned bits = likeness(exact[i], coarse[k], tables)) {
        pairs.emplace_back(~bits, i, k);
        dropSettled(coarse[k], exact[i]);
      }
  std::ranges::sort(pairs);
  std::vector<bool> isJoined(exact.size()), isTaken(coarse.size());
  for (const auto& [rank, i, k] : pairs)
    if (!isJoined[i] && !isTaken[k]) {
      isJoined[i] = isTaken[k] = true;
      facts::absorb(exact[i], std::move(coarse[k]));
    }
  for (const auto& [rank, i, k] : pairs)
    isTaken[k] = isTaken[k] || addsNothing(coarse[k], exact[i]);
  for (std::size_t k = 0; k < coarse.size(); ++k)
    if (!isTaken[k]) exact.push_back(std::move(coarse[k]));
  return exact;
}

} // namespace

void absorb(HoldOut& into, HoldOut other) {
  append(into.losses, other.losses);
  append(into.doubts, other.doubts);
  append(into.otherTables, other.otherTables);
  into.otherTables.insert(into.otherTables.end(), {other.training.table, other.heldOut.table});
  if (!other.isUsed) return;
  // Exact rows have listed what this very training took in.
  const bool isListed = into.evaluation && into.trained == other.trained;
  // Beside weights that may be loaded, exact rows take a training on all rows for a fit.
  if (into.overlap == Overlap::None && other.overlap == Overlap::Whole &&
      std::erase_if(into.fits, [&](const Fit& fit) {
        return fit.step && areAlong(fit.statistic, other.trained);
      }))
    into.trained = other.trained;
  append(into.fits, other.fits);
  append(into.settled, other.settled);
  // What is known of a choice comes from the one that saw it.
  const bool keepsRole = into.isSelectionExact && into.heldOut.role == Role::Validation &&
                         other.heldOut.evidence != Evidence::Comment;
  if (other.isCrossValidated && !other.isSelectionExact) other.selection.clear();
  if (into.selection.empty() && !other.selection.empty()) {
    into.isSelectionExact = other.isSelectionExact;
    into.isPrintedAsTest = other.isPrintedAsTest;
    into.hasUntouchedRows = other.hasUntouchedRows;
    into.heldOut.role = other.heldOut.role;
  }
  absorb(into.training, std::move(other.training));
  if (!keepsRole) absorb(into.heldOut, std::move(other.heldOut));
  if (into.overlap == Overlap::None && (other.overlap != Overlap::Whole || !isListed))
    into.overlap = other.overlap;
  into.isUncut &= other.isUncut;
  for (const auto place : {&HoldOut::trained, &HoldOut::predicted, &HoldOut::scored,
                           &HoldOut::selection, &HoldOut::copied, &HoldOut::labelInFeatures,
                           &HoldOut::shuffledWindows, &HoldOut::lookAhead})
    if ((into.*place).empty()) into.*place = std::move(other.*place);
}

Facts merge(Facts lineage, Facts exact) {
  Facts all = std::move(lineage);
  all.gaps = std::move(exact.gaps);
  if (all.holdOuts.empty() && all.hasNonData) exact.holdOuts.clear();
  for (HoldOut& holdOut : exact.holdOuts) {
    if (std::ranges::any_of(all.rewrites, [&](const Path& rewrite) {
          return areOneStatement(rewrite, holdOut.copied);
        }))
      holdOut.copied.clear();
    if (!all.holdOuts.empty()) {
      dropContradicted(holdOut, all.holdOuts);
      dropModelInsides(holdOut, all);
    }
    holdOut.training.table += all.tables.size();
    holdOut.heldOut.table += all.tables.size();
    for (std::size_t& table : holdOut.otherTables) table += all.tables.size();
  }
  if (!exact.holdOuts.empty()) append(all.tables, exact.tables);
  if (!exact.holdOuts.empty() && all.holdOuts.empty()) {
    // Lineage lost the rows, and exact rows did not.
    all.loneSides.clear();
    all.loneFits.clear();
    all.losses.clear();
    all.unfollowedSplit.clear();
  }
  all.holdOuts = paired(std::move(exact.holdOuts), withoutTwins(all.holdOuts), all.tables);
  return all;
}

} // namespace leakproof::facts
