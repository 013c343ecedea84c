// The probes around a fit.
#include "checks/probes/placer.h"

#include <algorithm>

namespace leakproof::probes {

using namespace flow;

namespace {

/// Values that were sorted on the way to a median are no longer rows.
bool isSortedColumn(const Holder& holder, const Stop& stop) {
  return holder.content != Content::Mixed && inLineWith(holder, stop.holders).size() == 1 &&
         std::ranges::any_of(holder.cells.learned(), [](SummaryId id) {
           return trace().summaries[id].kind == SummaryKind::Order;
         });
}

} // namespace

/// Around the outermost statements that have the fit's rows in reach. A loader may load and fit.
void Placer::placeFit(const Leaks& leaks, const Point& training, FindingProbes& probes) {
  std::vector<SummaryId> fits;
  std::vector<std::vector<Seam>> faults;
  for (const Leak* leak : leaks) {
    fits.insert(fits.end(), leak->fits.begin(), leak->fits.end());
    for (const SiteId fault : leak->faults) faults.push_back(statementsOf(fault, evaluation_));
  }
  probes.showsInTraining =
      std::ranges::any_of(fits, [&](SummaryId id) { return shapedBy_[training.probe].knows(id); });
  for (std::size_t depth = 0; depth < faults[0].size() && !probes.before; ++depth) {
    Seam first = faults[0][depth];
    std::size_t last = first.index;
    for (const std::vector<Seam>& around : faults) {
      if (depth >= around.size() || around[depth].block != first.block ||
          around[depth].caller != first.caller)
        continue;
      first.index = std::min(first.index, around[depth].index);
      last = std::max(last, around[depth].index);
    }
    placeAround(first, last, fits, probes);
  }
  placeFitted(fits, probes);
}

void Placer::placeAround(const Seam& first, std::size_t last, const std::vector<SummaryId>& fits,
                         FindingProbes& probes) {
  const Stop* before = survey_.at(first);
  if (!before) return;
  Deps input;
  for (const SummaryId id : fits) input |= trace().summaries[id].input.onlyCells();
  const auto isInput = [&](const Holder& holder) {
    bool isUsed = false;
    for (Seam each = first; each.index <= last; ++each.index) isUsed |= isUsedIn(each, holder);
    return isUsed && !isSortedColumn(holder, *before) &&
           rows_.compare(holder.cells.onlyCells(), input).share > 0.5 &&
           rows_.compare(holder.cells.onlyCells(), evaluation_.heldOut).share > 0.5;
  };
  const Holders inputs = those(before->holders, isInput);
  if (inputs.empty()) return;
  const auto features =
      std::ranges::find_if(inputs, [&](const Holder& each) { return hasFeatures(each); });
  const Holder& leader = features == inputs.end() ? inputs[0] : *features;
  const Holders changed = those(inLineWith(leader, before->holders), [&](const Holder& each) {
    return isInput(each) || each.content == Content::Labels;
  });
  probes.before = place(first, Turn::BeforeFit, changed);

  Seam end = first;
  end.index = last + 1;
  const Stop* after = survey_.at(end);
  if (after) {
    const auto isTouched = [&](const Holder& each) {
      const auto old = std::ranges::find(before->holders, each.name, &Holder::name);
      return old == before->holders.end() || old->cells != each.cells || knowsAny(each, fits) ||
             std::ranges::count(changed, each.name, &Holder::name);
    };
    const Holders touched = those(after->holders, isTouched);
    const Holders inLine = inLineWith(leader, touched);
    probes.after = place(end, Turn::AfterFit, inLine);
    probes.isContained =
        !inLine.empty() &&
        std::ssize(inLine) == std::ranges::count(touched, leader.dataSet, &Holder::dataSet);
  }
  for (const Stop& stop : survey_.stops()) {
    if (stop.time < (after ? after->time : before->time)) continue;
    const Holders fitted = those(inLineWith(leader, stop.holders),
                                 [&](const Holder& each) { return knowsAny(each, fits); });
    if (!fitted.empty() && !probes.applied) probes.applied = place(stop.seam, Turn::Cut, fitted);
  }
}

/// Where the fit first shows in a table with the held-out rows, however it came there.
void Placer::placeFitted(const std::vector<SummaryId>& fits, FindingProbes& probes) {
  for (const Stop& stop : survey_.stops()) {
    const Holders scored = those(stop.holders, [&](const Holder& each) {
      return each.dataSet == 0 && !isSortedColumn(each, stop);
    });
    const auto leader =
        std::ranges::find_if(scored, [&](const Holder& each) { return knowsAny(each, fits); });
    if (leader == scored.end()) continue;
    const Holders inLine = inLineWith(*leader, scored);
    probes.fitted = place(stop.seam, Turn::AfterFit, inLine);
    probes.isAllFitted = inLine.size() == scored.size();
    return;
  }
}

} // namespace leakproof::probes
