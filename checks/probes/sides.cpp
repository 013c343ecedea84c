// The probes on the training rows and the held-out ones.
#include "checks/probes/placer.h"

#include <algorithm>

namespace leakproof::probes {

using namespace flow;

namespace {

std::size_t lessonsOf(const Holders& holders) {
  Deps all;
  for (const Holder& each : holders) all |= each.cells.onlyLearned();
  return all.learned().size();
}

} // namespace

Point Placer::placeAtFirst(Turn turn, const Test& leads, const Test& joins, bool mostShaped) {
  // What is changed once the rows have been scored changes nothing.
  std::size_t scoring = SIZE_MAX;
  for (const Seam& statement : statementsAround(evaluation_.score))
    if (const Stop* stop = survey_.at(statement)) scoring = stop->time;
  const Stop* best = nullptr;
  const Holder* leader = nullptr;
  for (const Stop& stop : survey_.stops())
    for (const Holder& holder : stop.holders) {
      const auto rankOf = [](const Holder& each, const Stop& at) {
        return std::pair(each.cells.learned().size(), inLineWith(each, at.holders).size());
      };
      const bool isBetter =
          !leader || (mostShaped && rankOf(holder, stop) > rankOf(*leader, *best));
      if (!isBetter || stop.time > scoring || !canHaveSides(stop) || !leads(holder)) continue;
      best = &stop;
      leader = &holder;
    }
  if (!leader) return {};
  return place(best->seam, turn, those(inLineWith(*leader, best->holders), joins));
}

/// Before the outermost statement that trains, and neither splits nor fits.
Point Placer::placeTraining() {
  std::vector<Seam> earlier = statementsAround(evaluation_.split[0]);
  if (evaluation_.split[0] == evaluation_.training) earlier.clear();
  for (const Leak* leak : leaks_)
    if (!leak->fits.empty())
      std::ranges::copy(statementsAround(leak->faults[0]), std::back_inserter(earlier));
  const Stop* best = nullptr;
  Holders chosen;
  for (const Seam& statement : statementsAround(evaluation_.training)) {
    const Stop* stop = std::ranges::count(earlier, statement) ? nullptr : survey_.at(statement);
    if (!stop || !canHaveSides(*stop)) continue;
    const Holders side =
        those(stop->holders, [&](const Holder& each) { return survey_.isTraining(each); });
    const Holders used = those(side, [&](const Holder& each) { return isUsedIn(statement, each); });
    const auto leader =
        std::ranges::find_if(used, [&](const Holder& each) { return hasFeatures(each); });
    // The learner may transform its own copy of the rows first.
    if (leader == used.end() || (best && lessonsOf(used) <= lessonsOf(chosen))) continue;
    best = stop;
    chosen = those(inLineWith(*leader, side), [&](const Holder& each) {
      return isUsedIn(statement, each) || each.content == Content::Labels;
    });
  }
  if (best) return place(best->seam, Turn::Side, chosen);
  if (evaluation_.overlaps) return {};
  const Test isTraining = [&](const Holder& each) { return survey_.isTraining(each); };
  return placeAtFirst(
      Turn::Side, [&](const Holder& each) { return hasFeatures(each) && isTraining(each); },
      isTraining, true);
}

Point Placer::placeAfterTraining(const std::function<Holders(const Stop&)>& choose) {
  const std::vector<Seam> scoring = statementsAround(evaluation_.score);
  for (const Seam& statement : statementsAround(evaluation_.training))
    if (const Stop* stop = survey_.at(statement.next());
        stop && !std::ranges::count(scoring, statement))
      return place(stop->seam, Turn::Side, choose(*stop));
  return {};
}

/// Before the outermost statement that trains on a table with the held-out rows in it.
void Placer::placePool(PipelineProbes& probes) {
  for (const Seam& statement : statementsAround(evaluation_.training)) {
    const Stop* stop = survey_.at(statement);
    // The fault of an overlap, or of a label among the features, may be the training itself.
    const auto isYetToHappen = [&](const Leak* leak) {
      return leak->check != "train-test-overlap" && leak->check != "test-set-selection" &&
             leak->faults[0] != evaluation_.training &&
             std::ranges::count(statementsAround(leak->faults[0]), statement) > 0;
    };
    if (!stop || std::ranges::any_of(leaks_, isYetToHappen)) continue;
    const Holders whole = those(stop->holders, [&](const Holder& each) {
      return rows_.compare(each.cells.onlyCells(), evaluation_.heldOut).share > 0.5;
    });
    // Any global may be in use, but a table that was made from another one is there to be used.
    const auto rankOf = [&](const Holder& each) {
      return std::pair(survey_.isTraining(each), survey_.ageOf(each));
    };
    const Holder* leader = nullptr;
    for (const Holder& each : whole)
      if (hasFeatures(each) && isUsedIn(statement, each) &&
          (!leader || rankOf(each) < rankOf(*leader)))
        leader = &each;
    if (!leader) continue;
    const Holders pool = those(inLineWith(*leader, whole), [&](const Holder& each) {
      return isUsedIn(statement, each) || each.content == Content::Labels;
    });
    probes.pool = place(statement, Turn::Side, pool);
    if (evaluation_.overlaps)
      probes.poolAfterTraining = placeAfterTraining([&](const Stop& later) {
        Holders same;
        for (const Holder& each : pool)
          if (const auto found = std::ranges::find(later.holders, each.name, &Holder::name);
              found != later.holders.end())
            same.push_back(*found);
        return same;
      });
    return;
  }
}

void Placer::placeSides(PipelineProbes& probes) {
  const Test isHeldOut = [&](const Holder& each) { return survey_.isHeldOut(each); };
  const Test heldOutFeatures = [&](const Holder& each) {
    return hasFeatures(each) && isHeldOut(each);
  };
  const Test trainingFeatures = [&](const Holder& each) {
    return hasFeatures(each) && survey_.isTraining(each);
  };
  probes.training = placeTraining();
  if (evaluation_.overlaps)
    probes.scored =
        placeAfterTraining([&](const Stop& stop) { return those(stop.holders, isHeldOut); });
  probes.heldOut = placeAtFirst(Turn::Side, heldOutFeatures, isHeldOut, true);
  // Among copies of rows, what looks like one side may turn out to have both.
  if (std::ranges::any_of(leaks_, [&](const Leak* leak) {
        return leak->fits.empty() || !probes.training || !probes.heldOut;
      }))
    placePool(probes);
  probes.heldOutLabels = placeAtFirst(
      Turn::Cut,
      [&](const Holder& each) { return each.content == Content::Labels && isHeldOut(each); },
      isHeldOut);
  if (!probes.heldOutLabels)
    probes.heldOutLabels = placeAtFirst(
        Turn::Cut, [&](const Holder& each) { return hasLabels(each) && isHeldOut(each); },
        isHeldOut);

  probes.trainingCut = placeAtFirst(Turn::Cut, trainingFeatures, trainingFeatures);
  probes.heldOutCut = placeAtFirst(Turn::Cut, heldOutFeatures, heldOutFeatures);
}

} // namespace leakproof::probes
