// What a prediction learned, from which rows, and whether from their labels.
#include "checks/rows/facts/assessor.h"

#include <algorithm>

namespace leakproof::rows {
namespace {

/// Windows that were dealt out are named by where they start, whatever they reach.
Deps withoutLags(Deps deps) {
  std::vector<Cell> cells(deps.cells().begin(), deps.cells().end());
  for (Cell& cell : cells) {
    const Formula mask = conditionOnRow(cell);
    const std::vector<const Atom*>& masked = freeAtomsOf(mask.has(Random) ? mask : Formula());
    for (const Term& term : cell.row->terms)
      if (term.atom->kind == AtomKind::Shuffle || term.atom->kind == AtomKind::Pick ||
          std::ranges::count(masked, term.atom))
        cell.row = formulaOf(term.atom) * term.factor;
  }
  return deps.withCells(std::move(cells));
}

/// The user's code that reads or draws the source's cells.
const ir::Node* readerOf(const Source& source) {
  const std::vector<SiteId> path = pathTo(source.site);
  return path.empty() ? nullptr : trace().sites[path.back()].node;
}

} // namespace

bool Assessor::isOwn(const Cell& cell) const {
  return std::ranges::any_of(result_.heldOut.cells(), [&](const Cell& own) {
    return sourceOf(own).table == sourceOf(cell).table;
  });
}

/// Whether the cell's rows are samples like the scored ones, and not weights or a wrong guess at an
/// axis.
bool Assessor::isRelevant(const Cell& cell) const {
  const Source& source = sourceOf(cell);
  return isOwn(cell) || std::ranges::any_of(result_.heldOut.cells(), [&](const Cell& own) {
           const Source& other = sourceOf(own);
           if (source.isState || source.isForeign != other.isForeign || source.axis != other.axis ||
               source.isGenerated != other.isGenerated)
             return false;
           if (!source.isGenerated) return true;
           // The same generator, called again; not another guess at the axis of the scored rows.
           return readerOf(source) == readerOf(other) &&
                  std::ranges::none_of(result_.heldOut.cells(), [&](const Cell& each) {
                    return sourceOf(each).site == source.site;
                  });
         });
}

bool Assessor::isLabel(const Cell& cell) {
  return std::ranges::any_of(labels_.cells(), [&](const Cell& label) {
    if (label.source == cell.source) return rows_.shareColumn(cell, label, false);
    if (isOwn(cell)) return false;
    // Another file is taken to be laid out like this one, or read by the same code.
    const Source& mine = sourceOf(cell);
    const Source& theirs = sourceOf(label);
    if (mine.isGiven || theirs.isGiven) return mine.isGiven && theirs.isGiven;
    if (mine.isGenerated) return readerOf(mine) == readerOf(theirs);
    const auto isReadAlike = [&](const Cell& feature) {
      return readerOf(sourceOf(feature)) == readerOf(mine);
    };
    if (readerOf(mine) != readerOf(theirs) &&
        std::ranges::any_of(result_.prediction.cells(), isReadAlike))
      return false;
    const bool hasOwnFile =
        std::ranges::none_of(result_.prediction.cells(), [&](const Cell& feature) {
          return sourceOf(feature).table == theirs.table;
        });
    if (hasOwnFile && rows_.isOneColumn(label) && !cell.isLine && !rows_.isOneColumn(cell))
      return false;
    return (rows_.shareColumn(cell, label, false) ||
            (cell.column.has(FromData) && label.column.has(FromData))) &&
           mine.isFlat == theirs.isFlat;
  });
}

void Assessor::measure(Lesson& lesson) {
  const Deps labels = cellsWhere(lesson.input, [&](const Cell& cell) { return isLabel(cell); });
  lesson.readsLabels = !labels.empty();
  lesson.readsFeatures = std::ranges::any_of(lesson.input.cells(), [&](const Cell& cell) {
    if (cell.strength == Strength::Steering && sourceOf(cell).isGenerated && !isOwn(cell))
      return false;
    return !isLabel(cell) || (isOwn(cell) ? !rows_.columnsWithin(cell, result_.truth.cells())
                                          : !rows_.isOneColumn(cell));
  });
  const auto own = [&](Deps deps) {
    return cellsWhere(deps, [&](const Cell& cell) { return isOwn(cell); });
  };
  lesson.alsoElsewhere = own(lesson.input) != lesson.input.onlyCells();
  const Atom* live = lesson.staleIn ? loopOf(lesson.staleIn).outer : result_.loop;
  const auto anchored = [&](Deps deps) { return result_.isSeries ? withoutLags(deps) : deps; };
  lesson.overlap = own(labels).empty()
                       ? rows_.compare(anchored(lesson.input), anchored(result_.heldOut), live)
                       : rows_.compare(anchored(own(labels)), anchored(result_.truth), live);
  const bool grazes = result_.isSeries && lesson.overlap.share < 0.4 &&
                      !result_.truth.cells()[0].row.has(Random) &&
                      (lesson.overlap.relation == Relation::Partial ||
                       lesson.overlap.relation == Relation::Unknown);
  if (grazes) lesson.overlap.relation = Relation::Disjoint;
}

/// A choice that no held-out score went into, such as a ranking of features, is learned like all
/// else.
Deps Assessor::throughChoices(Deps deps) const {
  for (Deps before; before != deps;) {
    before = deps;
    spendOnScores(before.learned().size() / 8);
    for (const SummaryId id : before.learned()) {
      const Summary& choice = trace().summaries[id];
      if (choice.kind != SummaryKind::Choice) continue;
      spendOnScores(1 + earlier_.size() / 4);
      if (!choice.input.knows(result_.mark) &&
          std::ranges::none_of(
              earlier_, [&](const Evaluation& each) { return choice.input.knows(each.mark); }))
        deps |= choice.input;
    }
  }
  return deps;
}

std::vector<Lesson> Assessor::lessons() {
  result_.prediction = throughChoices(result_.prediction);
  std::map<std::uint64_t, Lesson> bySite;
  for (const SummaryId id : result_.prediction.learned()) {
    const Summary& summary = trace().summaries[id];
    const Deps cells =
        cellsWhere(summary.input, [&](const Cell& cell) { return isRelevant(cell); });
    const bool hasOnlyKeys = summary.kind == SummaryKind::Running &&
                             std::ranges::all_of(cells.cells(), [](const Cell& cell) {
                               return cell.strength <= Strength::Identity;
                             });
    if (cells.empty() || hasOnlyKeys || summary.kind == SummaryKind::Dictionary ||
        summary.kind == SummaryKind::Opaque)
      continue;
    const bool isLibrary =
        summary.kind == SummaryKind::Training || summary.kind == SummaryKind::Fit;
    Lesson& lesson = bySite[hashOf(isLibrary ? pathTo(summary.site).back() : summary.site,
                                   summary.kind, summary.staleIn ? summary.staleIn->id : 0)];
    if (lesson.summaries.empty())
      lesson = {.kind = summary.kind,
                .site = summary.site,
                .time = summary.time,
                .staleIn = summary.staleIn};
    lesson.summaries.push_back(id);
    lesson.input |= cells | throughChoices(summary.input.onlyLearned());
    lesson.shapesLabels |= result_.truth.knows(id);
  }
  // Labels from a file of their own that chose the rows of a statistic were read by it.
  for (const SummaryId id : result_.prediction.learned())
    if (const Summary& keys = trace().summaries[id]; keys.kind == SummaryKind::Dictionary)
      if (const auto lesson = bySite.find(
              hashOf(keys.site, SummaryKind::Statistic, keys.staleIn ? keys.staleIn->id : 0));
          lesson != bySite.end())
        lesson->second.input |= cellsWhere(keys.input, [&](const Cell& cell) {
          return cell.strength == Strength::Steering && isOwn(cell) && isLabel(cell);
        });
  std::vector<Lesson> all;
  for (auto& [key, lesson] : bySite) {
    measure(lesson);
    all.push_back(std::move(lesson));
  }
  // What the data picks out of rows that hold some of the scored ones cannot hold them all.
  const bool sidesOverlap = std::ranges::any_of(all, [](const Lesson& each) {
    return each.readsLabels && each.overlap.relation == Relation::Partial &&
           !each.overlap.firstIsFiltered && !each.overlap.secondIsFiltered;
  });
  for (Lesson& lesson : all)
    if (sidesOverlap && lesson.overlap.firstIsFiltered && lesson.overlap.overlaps())
      lesson.overlap.relation = Relation::Partial;
  std::ranges::sort(
      all, {}, [](const Lesson& lesson) { return std::pair(lesson.time, lesson.summaries[0]); });
  return all;
}

} // namespace leakproof::rows
