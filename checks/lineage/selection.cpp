#include "checks/lineage/selection.h"

namespace leakproof::lineage {
namespace {

/// Whether the training side's scores are compared there too, so that the choice may be by either.
bool isMixed(const Survey& survey, Id decision) {
  const Trace& trace = survey.trace;
  return std::ranges::any_of(trace.decisions, [&](const auto& other) {
    return trace.sites[other.second].node == trace.sites[decision].node &&
           survey.sets[trace.statistics[other.first].rows].role == Role::Train;
  });
}

/// Whether each iteration of the loop holds other rows out. One file gives the same each time.
bool changesWith(const Survey& survey, const Sides& sides, Id loop) {
  const Id cut = survey.cutOf(sides.heldOut, sides.training);
  const Table& table = survey.trace.tables[survey.sets[sides.heldOut].table];
  const bool isOneFile =
      table.file && table.file != ~Id{} && !survey.trace.tables[table.file].isOneOfSeveral;
  if (isOneFile && !survey.shareTable(sides.heldOut, sides.training)) return false;
  return survey.isInLoop(survey.sets[cut ? cut : sides.heldOut].site, loop) ||
         (!cut && !isOneFile && survey.isInLoop(table.site, loop));
}

Id selectionOn(const Survey& survey, const Sides& sides, const std::vector<Sides>& all) {
  const auto roleOf = [&](const Sides& each) { return survey.sets[each.heldOut].role; };
  // Beside a validation side that was not followed, the scores may be that one's.
  if (roleOf(sides) == Role::Test && survey.trace.namedSides.contains(Role::Validation) &&
      !std::ranges::count(all, Role::Validation, roleOf))
    return 0;
  for (const auto& [id, site] : survey.trace.decisions)
    if (const Statistic& candidate = survey.trace.statistics[id];
        survey.isOf(candidate.rows, sides.heldOut) &&
        !survey.trace.predictionLoops.contains(survey.trace.sites[site].loop) &&
        (roleOf(sides) == Role::Validation || !isMixed(survey, site)) &&
        !changesWith(survey, sides, candidate.site))
      return site;
  return 0;
}

} // namespace

void addSelection(const Survey& survey, const Sides& sides, const std::vector<Sides>& all,
                  facts::HoldOut& holdOut) {
  const RowSets& sets = survey.sets;
  const Id selection = selectionOn(survey, sides, all);
  if (!sides.areFolds()) holdOut.selection = survey.pathTo(selection);
  for (const auto& [rows, roles] : survey.trace.claims)
    holdOut.isPrintedAsTest |=
        survey.isOf(rows, sides.heldOut) && std::ranges::count(roles, Role::Test);
  holdOut.hasUntouchedRows = std::ranges::any_of(all, [&](const Sides& other) {
    // Rows that the trainer is given beside its own are for it to stop by.
    const bool isGiven = sets[other.heldOut].role == Role::Validation &&
                         survey.firstAct(other.heldOut, {Trace::Learned}) &&
                         !survey.firstAct(sides.heldOut, {Trace::Learned});
    return !other.areFolds() && !selectionOn(survey, other, all) && !isGiven &&
           !sets.isWithin(other.heldOut, sides.heldOut) &&
           (sets[other.heldOut].role != sets[sides.heldOut].role ||
            survey.firstAct(other.heldOut, {Trace::Scored}) > selection);
  });
}

} // namespace leakproof::lineage
