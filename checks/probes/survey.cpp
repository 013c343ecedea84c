#include "checks/probes/survey.h"

#include "checks/probes/scores.h"

#include <algorithm>

namespace leakproof::probes {
namespace {

using namespace flow;

std::uint32_t tableOf(const Cell& cell) { return trace().sources[cell.source].table; }

bool names(const ir::Node& node, std::uint32_t variable) {
  return (node.op == ir::Op::Local && node.index == variable) ||
         std::ranges::any_of(node.parts,
                             [&](const ir::Node& part) { return names(part, variable); });
}

bool isInSideBranch(const Moment& moment, const std::vector<Seam>& taken) {
  for (std::size_t i = 0; i < moment.around.size(); ++i) {
    const Seam& inner = i + 1 < moment.around.size() ? moment.around[i + 1] : moment.seam;
    const auto path = nodesDownTo(moment.around[i].statement(), inner.block);
    const auto isTaken = [&](const Seam& each) {
      return each.block == inner.block && each.caller == inner.caller;
    };
    if (std::ranges::count(path, ir::Op::If, &ir::Node::op) && std::ranges::none_of(taken, isTaken))
      return true;
  }
  return false;
}

} // namespace

Survey::Survey(const Timeline& timeline, const Evaluation& evaluation,
               const std::vector<SiteId>& landmarks, Editor& editor)
    : timeline_(timeline), evaluation_(evaluation), editor_(editor), rows_(*timeline.facts().rows) {
  for (const Deps side : {evaluation.truth, evaluation.heldOut, evaluation.trainingRows})
    for (const Cell& cell : side.cells()) {
      // Where the axis of the rows had to be guessed, the labels show which guess was right.
      const bool isGuess = !tables_.empty() && trace().sources[cell.source].axis != 0 &&
                           trace().sources[evaluation.truth.cells()[0].source].axis == 0;
      if (!isGuess && !std::ranges::count(tables_, tableOf(cell))) tables_.push_back(tableOf(cell));
    }
  std::vector<Seam> taken;
  for (const SiteId site : landmarks)
    std::ranges::copy(statementsAround(site), std::back_inserter(taken));
  for (const Moment& moment : timeline.moments())
    if (isBetweenRows(moment) && !isInSideBranch(moment, taken) && editor.canInsert(moment.seam))
      stops_.push_back(stopAt(moment));
}

bool Survey::isBetweenRows(const Moment& moment) const {
  return std::ranges::all_of(moment.loops, [&](const LiveLoop& loop) {
    return encloses(loop.variable, evaluation_.loop) && !isRowLoop(evaluation_, loop.variable);
  });
}

bool Survey::isModelsOutput(const Reachable& reachable) const {
  return reachable.cells.knows(evaluation_.mark) ||
         std::ranges::any_of(evaluation_.trainers, [&](const Lesson& trainer) {
           return trainer.site == evaluation_.training &&
                  std::ranges::any_of(trainer.summaries,
                                      [&](SummaryId id) { return reachable.cells.knows(id); });
         });
}

Content Survey::contentOf(const Reachable& reachable) const {
  const auto mine = reachable.cells.cells();
  const auto isLike = [&](const Cell& cell, const Cell& label) {
    if (tableOf(cell) == tableOf(label))
      return cell.source == label.source && rows_.shareColumn(cell, label, false);
    // Another data set is taken to be read by the same code, or laid out like the scored one.
    const Source& first = trace().sources[cell.source];
    const Source& second = trace().sources[label.source];
    return trace().sites[pathTo(first.site).back()].node ==
                       trace().sites[pathTo(second.site).back()].node ||
                   !first.isGenerated
               ? rows_.shareColumn(cell, label, false)
               : false;
  };
  const Deps labels = cellsWhere(evaluation_.truth, [&](const Cell& label) {
    return std::ranges::count(tables_, tableOf(label)) > 0;
  });
  const bool hasLabel = std::ranges::all_of(labels.cells(), [&](const Cell& label) {
    return std::ranges::any_of(mine, [&](const Cell& cell) { return isLike(cell, label); });
  });
  if (!hasLabel) return Content::Features;
  const bool hasNoMore = std::ranges::all_of(mine, [&](const Cell& cell) {
    return std::ranges::any_of(labels.cells(), [&](const Cell& label) {
      return isLike(cell, label) && (rows_.isOneColumn(cell) || !rows_.isOneColumn(label));
    });
  });
  return hasNoMore ? Content::Labels : Content::Mixed;
}

Stop Survey::stopAt(const Moment& moment) {
  Stop stop{moment.seam, moment.time};
  for (Reachable& each :
       reachableAt(moment, timeline_, {tables_.begin(), tables_.end()}, editor_)) {
    if (isModelsOutput(each)) continue;
    const Content content = contentOf(each);
    stop.holders.push_back({std::move(each), content});
  }
  return stop;
}

const Stop* Survey::at(const Seam& seam) const {
  const auto found = std::ranges::find(stops_, seam, &Stop::seam);
  return found == stops_.end() ? nullptr : &*found;
}

bool Survey::isSide(const Holder& holder, Deps side, Deps other) const {
  const Deps cells = holder.cells.onlyCells();
  if (evaluation_.folds && rowsVaryWith(side, evaluation_.folds) && !rowsVaryWith(cells, evaluation_.folds)) return false;
  const auto isSame = [&](Deps rows) {
    rows = cellsWhere(rows, [&](const Cell& cell) { return tableOf(cell) == holder.table; });
    return !rows.empty() &&
           rows_.compare(cells, rows, evaluation_.folds).relation == Relation::Same;
  };
  const auto isCutLike = [&](Deps rows) {
    return std::ranges::any_of(rows.cells(), [&](Cell cell) {
      return std::ranges::any_of(cells.cells(), [&](const Cell& mine) {
        if (tableOf(mine) != tableOf(cell)) return false;
        cell.source = mine.source;
        return isSameCut(Deps({mine}, {}), Deps({cell}, {}));
      });
    });
  };
  // With copies on both sides the two hold the same rows, and only the cut tells them apart.
  if (evaluation_.overlaps && findCopies(evaluation_.trainingRows, evaluation_.heldOut, rows_))
    return isCutLike(side) && !(isCutLike(other) && side == evaluation_.trainingRows);
  return isSame(side) || (isCutLike(side) && !isCutLike(other));
}

bool Survey::isHeldOut(const Holder& holder) const {
  return isSide(holder, evaluation_.truth.onlyCells(), evaluation_.trainingRows);
}

bool Survey::isTraining(const Holder& holder) const {
  return isSide(holder, evaluation_.trainingRows, evaluation_.truth.onlyCells());
}

bool isUsedIn(const Seam& statement, const Holder& holder) {
  return !holder.variable || names(statement.statement(), *holder.variable);
}

bool knowsAny(const Holder& holder, const std::vector<SummaryId>& summaries) {
  return std::ranges::any_of(summaries, [&](SummaryId id) { return holder.cells.knows(id); });
}

} // namespace leakproof::probes
