// Decides which candidates are scores, and sorts out what each prediction learned.
#include "checks/flow/domain/summaries.h"
#include "checks/flow/facts/candidates.h"
#include "checks/flow/facts/facts.h"

#include <algorithm>

namespace leakproof::flow {
namespace {

bool isPlain(Contact contact) {
  return contact == Contact::Equality || contact == Contact::Difference;
}

/// Windows that were dealt out are named by where they start, whatever they reach.
Deps withoutLags(Deps deps) {
  std::vector<Cell> cells(deps.cells().begin(), deps.cells().end());
  for (Cell& cell : cells) {
    const Formula mask = conditionOnRow(cell);
    const std::vector<const Atom*> masked = freeAtomsOf(mask.has(Random) ? mask : Formula());
    for (const Term& term : cell.row->terms)
      if (term.atom->kind == AtomKind::Shuffle || term.atom->kind == AtomKind::Pick ||
          std::ranges::count(masked, term.atom))
        cell.row = formulaOf(term.atom) * term.factor;
  }
  return deps.withCells(std::move(cells));
}

/// Whether the lesson is the running state of a loop whose final state is among the lessons too.
bool isFinished(const Lesson& lesson, const std::vector<Lesson>& all) {
  return lesson.kind == SummaryKind::Running && std::ranges::any_of(all, [&](const Lesson& other) {
           return other.site == lesson.site && other.kind != SummaryKind::Running &&
                  other.builtOn(lesson);
         });
}

class Assessor {
public:
  Assessor(const Candidate& candidate, const std::vector<Evaluation>& earlier, RowOracle& rows)
      : candidate_(candidate), earlier_(earlier), rows_(rows) {
    result_.score = candidate.meeting->site;
    result_.loop = candidate.meeting->loop;
    result_.mark = candidate.meeting->mark;
    result_.time = candidate.meeting->time;
    result_.prediction = candidate.prediction;
    result_.truth = candidate.truth;
    result_.heldOut = candidate.prediction.onlyCells() | candidate.truth.onlyCells();
  }

  std::optional<Evaluation> assess();
  /// After `assess`: what learned from features and labels of rows that could not be listed.
  const std::vector<Lesson>& undecided() const { return undecided_; }

private:
  bool isOwn(const Cell& cell) const;
  bool isRelevant(const Cell& cell) const;
  bool isLabel(const Cell& cell);
  Deps throughChoices(Deps deps) const;
  std::vector<Lesson> lessons();
  void measure(Lesson& lesson);
  bool isApart(const Lesson& lesson) const;
  bool hasCopies(const Lesson& lesson);
  bool isTrainedOnAllInEachFold(const Lesson& lesson) const;
  bool mayBeTwoInputs();
  void findFolds();

  const Candidate& candidate_;
  const std::vector<Evaluation>& earlier_;
  RowOracle& rows_;
  Evaluation result_;
  /// The cells of the truth, less the features that a made-up label was computed from.
  Deps labels_;
  std::vector<Lesson> undecided_;
};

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
           if (source.axis != other.axis || source.isGenerated != other.isGenerated) return false;
           if (!source.isGenerated) return true;
           const auto node = [](const Source& each) {
             return trace().sites[pathTo(each.site).back()].node;
           };
           // The same generator, called again; not another guess at the axis of the scored rows.
           return node(source) == node(other) &&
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
    if (mine.isGenerated)
      return trace().sites[pathTo(mine.site).back()].node ==
             trace().sites[pathTo(theirs.site).back()].node;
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
    for (const SummaryId id : before.learned()) {
      const Summary& choice = trace().summaries[id];
      if (choice.kind == SummaryKind::Choice && !choice.input.knows(result_.mark) &&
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
    if (cells.empty() || summary.kind == SummaryKind::Dictionary ||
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
  std::vector<Lesson> all;
  for (auto& [key, lesson] : bySite) {
    measure(lesson);
    all.push_back(std::move(lesson));
  }
  std::ranges::sort(
      all, {}, [](const Lesson& lesson) { return std::pair(lesson.time, lesson.summaries[0]); });
  return all;
}

/// Whether the lesson's rows are not the scored ones. Rows that cannot be compared are taken to be
/// other rows, as the program's author meant them to be.
bool Assessor::isApart(const Lesson& lesson) const {
  if (lesson.overlap.isApart() || trace().summaries[lesson.summaries[0]].isOutOfFold) return true;
  if (lesson.overlap.relation == Relation::Partial) return lesson.overlap.isGuess();
  if (lesson.overlap.relation != Relation::Unknown) return false;
  const auto isLost = [](const Cell& cell) { return cell.row.has(Lost) || cell.when.has(Lost); };
  return std::ranges::none_of(lesson.input.cells(), isLost) &&
         std::ranges::none_of(result_.truth.cells(), isLost) && lesson.overlap.size > 0 &&
         !lesson.input.knows(result_.mark);
}

/// Copies of every row on both sides make the two sides look the same.
bool Assessor::hasCopies(const Lesson& lesson) {
  return findCopies(lesson.input, result_.heldOut, rows_) != nullptr &&
         !isSameCut(lesson.input, result_.truth);
}

bool Assessor::isTrainedOnAllInEachFold(const Lesson& lesson) const {
  if (lesson.overlap.relation != Relation::Same || lesson.staleIn ||
      lesson.kind == SummaryKind::Running)
    return false;
  for (const Atom* loop = trace().summaries[lesson.summaries[0]].loop; loop;
       loop = loopOf(loop).outer)
    if (encloses(loop, result_.loop) && rowsVaryWith(result_.truth, loop) &&
        !rowsVaryWith(lesson.input, loop) && !result_.truth.cells()[0].row.has(Lost) &&
        !result_.prediction.knows(result_.mark) &&
        rows_.compare(result_.truth, lesson.input, loop).relation == Relation::Within)
      return true;
  return false;
}

/// Short of equality or a difference, two inputs that meet are more likely than a leaked label.
bool Assessor::mayBeTwoInputs() {
  const auto cells = result_.prediction.cells();
  const Cell& label = result_.truth.cells()[0];
  if (label.isLine || std::ranges::none_of(cells, [&](const Cell& cell) {
        return !cell.isLine && cell.strength == Strength::Content && isLabel(cell);
      }))
    return false;
  // Made-up features are often drawn from the class.
  const bool isTrained = knowsComparison(result_.prediction) && result_.truth.learned().empty();
  if (sourceOf(label).isGenerated)
    return !isTrained &&
           std::ranges::all_of(cells, [&](const Cell& cell) { return isLabel(cell); });
  return !(isTrained && result_.truth.cells().size() == 1 && rows_.isOneColumn(label));
}

void Assessor::findFolds() {
  for (const Lesson& trainer : result_.trainers) {
    // Folds within a training file say nothing of the rows of another file.
    const bool sharesTable = std::ranges::any_of(trainer.input.cells(), [&](const Cell& cell) {
      return sourceOf(cell).table == sourceOf(result_.truth.cells()[0]).table;
    });
    result_.isCrossValidated |= sharesTable && trace().summaries[trainer.summaries[0]].isOutOfFold;
    if (!trainer.overlap.isApart()) continue;
    const Overlap overAll = rows_.compareAcross(trainer.input, result_.truth, result_.loop);
    if (overAll.isApart() || (overAll.share < 0.2 && overAll.size > 0)) continue;
    for (const Atom* loop = result_.loop; loop; loop = loopOf(loop).outer)
      if (rowsVaryWith(trainer.input, loop) && !result_.folds) result_.folds = loop;
  }
  result_.isCrossValidated |= result_.folds != nullptr;
}

std::optional<Evaluation> Assessor::assess() {
  result_.isSeries = std::ranges::any_of(result_.heldOut.cells(), [&](const Cell& cell) {
    return std::ranges::any_of(result_.truth.cells(),
                               [&](const Cell& label) { return isLag(cell, label); });
  });
  labels_ = cellsWhere(result_.truth, [&](const Cell& label) {
    return !sourceOf(label).isGenerated || result_.isSeries ||
           !std::ranges::count(result_.prediction.cells(), label.source, &Cell::source);
  });
  if (labels_.empty()) labels_ = result_.truth;
  if (!isPlain(candidate_.meeting->contact) && !result_.isSeries && mayBeTwoInputs())
    return std::nullopt;
  std::vector<Lesson> all = lessons();
  const auto canTrain = [](const Lesson& lesson) {
    return lesson.kind != SummaryKind::Fit && lesson.kind != SummaryKind::Tally &&
           !lesson.shapesLabels;
  };
  const auto isSupervised = [](const Lesson& lesson) {
    return lesson.readsLabels || lesson.kind == SummaryKind::Training;
  };

  for (const Lesson& lesson : all)
    if (lesson.overlap.relation == Relation::Unknown && lesson.overlap.size == 0 &&
        canTrain(lesson) && lesson.kind != SummaryKind::Running && !lesson.staleIn &&
        (lesson.kind == SummaryKind::Training || (lesson.readsLabels && lesson.readsFeatures)))
      undecided_.push_back(lesson);

  // Those that keep away from some of the scored rows.
  std::vector<const Lesson*> proper;
  for (const Lesson& lesson : all) {
    if (!canTrain(lesson) || lesson.staleIn || lesson.kind == SummaryKind::Running) continue;
    const bool isPartial = isSupervised(lesson) && lesson.overlap.overlaps() &&
                           (lesson.overlap.relation == Relation::Partial || hasCopies(lesson));
    if (isApart(lesson) || isPartial) proper.push_back(&lesson);
  }
  // One that has rows of both sides, and feeds one that has not, is a fit.
  std::erase_if(proper, [&, others = proper](const Lesson* lesson) {
    return lesson->overlap.overlaps() && std::ranges::any_of(others, [&](const Lesson* each) {
             return each->overlap.relation == Relation::Disjoint && isSupervised(*each) &&
                    each->builtOn(*lesson) && !lesson->builtOn(*each);
           });
  });
  const bool hasSupervised =
      std::ranges::any_of(proper, [&](const Lesson* each) { return isSupervised(*each); });

  // Those that read the scored labels, and are not mere input to the above.
  std::vector<const Lesson*> improper;
  for (const Lesson& lesson : all) {
    if (!canTrain(lesson) || !isSupervised(lesson) || std::ranges::count(proper, &lesson)) continue;
    if (lesson.kind == SummaryKind::Count && !lesson.readsFeatures) continue;
    if (hasSupervised && (!lesson.readsFeatures || lesson.staleIn) && !result_.isSeries) continue;
    if (lesson.kind == SummaryKind::Running && result_.isSeries && hasSupervised) continue;
    if (lesson.overlap.isApart() || isFinished(lesson, all)) continue;
    // One step that is run on each side in turn is a fit, though it reads labels.
    if (lesson.kind != SummaryKind::Training && !knowsComparison(lesson.input) &&
        std::ranges::any_of(proper, [&](const Lesson* each) {
          return trace().sites[each->site].node == trace().sites[lesson.site].node &&
                 !lesson.builtOn(*each) && std::ranges::any_of(proper, [&](const Lesson* model) {
                   return model != each && model->builtOn(*each) && isSupervised(*model);
                 });
        }))
      continue;
    const bool isInput = std::ranges::any_of(proper, [&](const Lesson* each) {
      return each->builtOn(lesson) && !lesson.builtOn(*each) &&
             (hasSupervised || lesson.kind != SummaryKind::Training);
    });
    if (!isInput && !(lesson.staleIn && hasSupervised)) improper.push_back(&lesson);
  }

  std::vector<const Lesson*> trainers = proper;
  if (!improper.empty()) {
    trainers.clear();
    for (const Lesson* each : improper) {
      const bool hasMore = each->overlap.relation == Relation::Covers ||
                           (each->overlap.relation == Relation::Same && each->alsoElsewhere) ||
                           isTrainedOnAllInEachFold(*each);
      if (!hasMore || each->overlap.secondIsFiltered || each->staleIn ||
          each->kind == SummaryKind::Running)
        return std::nullopt;
      trainers.push_back(each);
    }
  } else if (!hasSupervised) {
    // Without labels in training, only a match of a verdict with a label is plainly a score.
    const Contact contact = candidate_.meeting->contact;
    const bool isVerdict = contact == Contact::Equality || contact == Contact::Logic;
    const bool labelIsInput = std::ranges::any_of(result_.prediction.cells(),
                                                  [&](const Cell& cell) { return isLabel(cell); });
    if (!isVerdict || labelIsInput || !result_.truth.learned().empty()) return std::nullopt;
  }
  if (trainers.empty() || (candidate_.meeting->contact == Contact::Ranking && !improper.empty()))
    return std::nullopt;

  for (const Lesson& lesson : all) {
    const bool trains = std::ranges::count(trainers, &lesson);
    (trains ? result_.trainers : result_.others).push_back(lesson);
    if (!trains) continue;
    result_.overlaps |= !isApart(lesson);
    if (isSupervised(lesson) || !hasSupervised) {
      result_.trainingRows |= lesson.input.onlyCells();
      if (!result_.training || lesson.readsFeatures || lesson.kind == SummaryKind::Training)
        result_.training = lesson.site;
    }
  }
  if (!result_.training) result_.training = result_.trainers.back().site;
  findFolds();
  if (const Stamp* copies = findCopies(result_.trainingRows, result_.heldOut, rows_)) {
    // The copying may hang on an option, and so happen in some runs only.
    const Overlap shared = rows_.compare(result_.trainingRows, result_.heldOut, result_.loop);
    if (shared.overlaps() || (!shared.isApart() && shared.share >= 0.1)) result_.copies = copies;
  }
  // Predictions that were gathered from all folds no longer show which rows each was made without.
  for (Lesson& trainer : result_.trainers)
    if (trace().summaries[trainer.summaries[0]].isOutOfFold &&
        trainer.overlap.relation == Relation::Same)
      trainer.overlap.relation = Relation::Disjoint;
  result_.split = findSplit(result_, rows_);
  if (std::ranges::any_of(result_.trainers, [](const Lesson& each) {
        return each.overlap.relation == Relation::Partial;
      }))
    result_.trainingCut = findCut(result_.trainingRows);
  return result_;
}

/// A comparison that goes into a later model is a step of its training, or of an interpolation.
bool feedsModel(const Evaluation& evaluation, const std::vector<Evaluation>& all, RowOracle& rows) {
  return std::ranges::any_of(all, [&](const Evaluation& later) {
    return later.time > evaluation.time && later.score != evaluation.score &&
           rows.compare(later.truth, evaluation.truth).relation != Relation::Same &&
           std::ranges::any_of(later.prediction.learned(), [&](SummaryId id) {
             const Summary& summary = trace().summaries[id];
             return summary.kind == SummaryKind::Comparison && summary.site == evaluation.score;
           });
  });
}

} // namespace

std::vector<Evaluation> findEvaluations(RowOracle& rows, std::vector<Lesson>& undecided) {
  std::vector<Candidate> all = candidates();
  // Equality and subtraction name the label best; other meetings count only for rows without one.
  std::ranges::sort(all, {}, [](const Candidate& each) {
    return std::tuple(!isPlain(each.meeting->contact), each.meeting->time, each.truth.cellsId());
  });
  std::vector<Evaluation> found;
  for (const Candidate& candidate : all) {
    // What follows from a comparison of this very row is an error, not a prediction.
    const bool isError = std::ranges::any_of(all, [&](const Candidate& other) {
      return other.meeting->time < candidate.meeting->time &&
             other.meeting->site != candidate.meeting->site &&
             (isPlain(other.meeting->contact) ||
              other.truth.cellsId() == candidate.truth.cellsId()) &&
             other.truth.cells()[0].row == candidate.truth.cells()[0].row &&
             (candidate.prediction.knows(other.meeting->mark) ||
              candidate.truth.knows(other.meeting->mark)) &&
             ((isPlain(other.meeting->contact) && !isPlain(candidate.meeting->contact) &&
               other.truth.learned().empty() && knowsComparison(other.prediction)) ||
              std::ranges::any_of(
                  found,
                  [&](const Evaluation& each) { return each.score == other.meeting->site; }));
    });
    const bool isCovered =
        !isPlain(candidate.meeting->contact) &&
        std::ranges::any_of(found, [&](const Evaluation& each) {
          return std::ranges::includes(each.prediction.learned(), candidate.prediction.learned()) &&
                 each.truth.cellsId() != candidate.truth.cellsId() &&
                 rows.compare(each.heldOut, candidate.truth).overlaps() &&
                 !each.truth.knows(candidate.meeting->mark);
        });
    if (isError || isCovered) continue;
    Assessor assessor(candidate, found, rows);
    if (auto evaluation = assessor.assess()) {
      found.push_back(std::move(*evaluation));
    } else if (isPlain(candidate.meeting->contact) &&
               !candidate.prediction.knows(candidate.meeting->mark)) {
      std::ranges::copy(assessor.undecided(), std::back_inserter(undecided));
      for (const Candidate& part : byCounter(candidate))
        if (auto counted = Assessor(part, found, rows).assess(); counted && !counted->overlaps) {
          found.push_back(std::move(*counted));
          break;
        }
    }
  }
  std::erase_if(
      found, [&, every = found](const Evaluation& each) { return feedsModel(each, every, rows); });
  // A loop that moves the rows round by hand shows other held-out rows on each pass.
  for (Evaluation& each : found)
    each.isCrossValidated |= std::ranges::any_of(found, [&](const Evaluation& other) {
      return other.score == each.score && other.loop && !each.overlaps && !other.overlaps &&
             rows.compare(other.truth, each.truth).relation == Relation::Disjoint &&
             rows.compare(other.trainingRows, each.truth).overlaps();
    });
  std::ranges::sort(
      found, {}, [](const Evaluation& each) { return std::pair(each.time, each.truth.cellsId()); });
  return found;
}

} // namespace leakproof::flow
