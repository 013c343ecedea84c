// Which lessons are preprocessing, and which make one step.
#include "checks/rows/facts/questions.h"

#include "checks/rows/domain/summaries.h"

#include <algorithm>

namespace leakproof::rows {
namespace {

struct Fit {
  const Lesson* lesson;
  std::vector<Application> uses;

  bool isUsedBy(std::initializer_list<Contact> contacts, bool mustBeReal = false) const {
    return std::ranges::any_of(uses, [&](const Application& use) {
      return std::ranges::count(contacts, use.meeting->contact) &&
             (use.meeting->isReal || !mustBeReal);
    });
  }
};

/// Whether the lesson itself, and not a model that was built on it, goes into a row's values.
bool changesValues(const Application& use, const Lesson& lesson) {
  const Meeting& meeting = *use.meeting;
  const Deps side = meeting.first.hasCurrentRow() ? meeting.second : meeting.first;
  if (std::ranges::any_of(side.learned(), [&](SummaryId id) {
        const Summary& later = trace().summaries[id];
        return later.site != lesson.site && !later.isWholeNumber &&
               later.input.knows(lesson.summaries[0]);
      }))
    return false;
  return meeting.contact == Contact::Difference || meeting.contact == Contact::Ordering ||
         meeting.contact == Contact::Fill ||
         (meeting.isReal &&
          (meeting.contact == Contact::Scaling || meeting.contact == Contact::Transform));
}

/// Sizes, class counts, the largest label and a bound that defines the label tell nothing.
bool isHarmless(const Fit& fit, const Question& question) {
  const Lesson& lesson = *fit.lesson;
  const Summary& summary = trace().summaries[lesson.summaries[0]];
  const bool scales =
      fit.isUsedBy({Contact::Scaling, Contact::Difference, Contact::Transform}, true);
  const bool isLabelOnly = lesson.readsLabels && !lesson.readsFeatures;
  if (lesson.kind == SummaryKind::Tally) return isLabelOnly || !summary.loop || !scales;
  if (lesson.kind == SummaryKind::Count) return isLabelOnly;
  if (lesson.kind != SummaryKind::Statistic) return false;
  if (summary.isWholeNumber && isLabelOnly) return !scales;
  if (summary.isWholeNumber && std::ranges::none_of(fit.uses, [&](const Application& use) {
        return changesValues(use, lesson);
      }))
    return true;
  if (!lesson.shapesLabels || question.evaluation.isSeries) return false;
  // It defines the label if the first thing that it does is to cut the label's column in two.
  const bool readsOnlyThat = std::ranges::all_of(lesson.input.cells(), [&](const Cell& cell) {
    return question.rows.columnsWithin(cell, question.evaluation.truth.cells());
  });
  return readsOnlyThat && std::ranges::any_of(fit.uses, [&](const Application& use) {
           return use.meeting->contact == Contact::Ordering && use.rows.cellsId() != 0 &&
                  use.meeting->time < question.evaluation.trainers.back().time &&
                  std::ranges::none_of(
                      question.evaluation.prediction.cells(),
                      [&](const Cell& cell) { // A column that a model picks out of the whole row
                                              // only seems to be the label's.
                        const bool isPicked =
                            cell.strength < Strength::Content &&
                            std::ranges::any_of(
                                question.evaluation.truth.cells(),
                                [&](const Cell& label) {
                                  return question.rows.shareColumn(cell, label, false);
                                });
                        return !isPicked &&
                               std::ranges::any_of(trailOf(cell), [&](const Stamp* stamp) {
                                 return stamp->learned.knows(lesson.summaries[0]);
                               });
                      });
         });
}

/// Whether the lesson prepares the model's input, and is not made from the model.
bool isPreprocessing(const Lesson& lesson, const Evaluation& evaluation) {
  const bool isFit = lesson.kind != SummaryKind::Running && lesson.kind != SummaryKind::Order;
  return isFit && !lesson.staleIn &&
         std::ranges::none_of(evaluation.trainers, [&](const Lesson& trainer) {
           return lesson.builtOn(trainer) && trainer.time < lesson.time &&
                  (trainer.readsLabels || trainer.kind == SummaryKind::Training) &&
                  (!trainer.builtOn(lesson) || knowsComparison(lesson.input));
         });
}

bool sawHeldOutRows(const Lesson& lesson, const Question& question) {
  const Evaluation& evaluation = question.evaluation;
  if (!isPreprocessing(lesson, evaluation) || !lesson.overlap.overlaps()) return false;
  // Where the sides themselves may overlap, a fit on the training rows is not to blame for it.
  const bool sidesAreApart = std::ranges::all_of(
      evaluation.trainers, [](const Lesson& trainer) { return trainer.overlap.isApart(); });
  return sidesAreApart ||
         question.rows.compare(evaluation.trainingRows, lesson.input, evaluation.loop).relation ==
             Relation::Within ||
         (lesson.overlap.relation == Relation::Covers &&
          !isSameCut(lesson.input, evaluation.trainingRows) &&
          question.rows.compare(lesson.input, evaluation.trainingRows).share > nearlyAll &&
          !findCopies(lesson.input, evaluation.heldOut, question.rows));
}

bool reachesTraining(const Fit& fit, const Question& question) {
  const Evaluation& evaluation = question.evaluation;
  if (std::ranges::none_of(evaluation.trainers,
                           [&](const Lesson& trainer) { return trainer.builtOn(*fit.lesson); }))
    return false;
  // A neighbour search takes in the scored row too, so what counts is which rows the fit met.
  for (const Lesson& trainer : evaluation.trainers)
    if (question.rows.compare(fit.lesson->input, trainer.input, evaluation.loop).share > 0.1)
      return true;
  return std::ranges::any_of(fit.uses, [&](const Application& use) {
    return use.meeting->time < evaluation.time && use.meeting->mark == 0 &&
           question.rows.compare(evaluation.trainingRows, use.rows, evaluation.loop).share > 0.3;
  });
}

bool isShift(const Application& use) {
  return use.meeting->contact == Contact::Difference || use.meeting->contact == Contact::Sum;
}

/// When rows that carry the fit were first written. A loop over columns is run more than once, so
/// the write may know an earlier summary of the same place.
std::uint32_t writtenAt(const Fit& fit, std::uint32_t after) {
  const auto isOfFit = [&](SummaryId id) { return trace().summaries[id].site == fit.lesson->site; };
  for (const Stamp& stamp : trace().stamps) {
    if (stamp.repeats ||
        !std::ranges::count(fit.lesson->input.cells(), stamp.cell.source, &Cell::source))
      continue;
    const bool knows = std::ranges::any_of(fit.lesson->summaries,
                                           [&](SummaryId id) { return stamp.learned.knows(id); });
    if (knows ? stamp.time > after
              : stamp.time < fit.lesson->time &&
                    std::ranges::any_of(stamp.learned.learned(), isOfFit))
      return std::max(stamp.time, after);
  }
  return UINT32_MAX;
}

/// When the fit had been written into rows by more than a shift. A centre alone is half a step.
std::uint32_t completedAt(const Fit& fit) {
  const auto use = std::ranges::find_if_not(fit.uses, isShift);
  if (use == fit.uses.end() || fit.lesson->kind == SummaryKind::Tally) return UINT32_MAX;
  const std::uint32_t written = writtenAt(fit, use->meeting->time);
  return written == UINT32_MAX && use->meeting->contact == Contact::Transform ? use->meeting->time
                                                                              : written;
}

/// When the fit had been written into rows by a shift and nothing else.
std::uint32_t shiftedAt(const Fit& fit) {
  if (fit.uses.empty() || !isShift(fit.uses[0])) return UINT32_MAX;
  const std::uint32_t written = writtenAt(fit, fit.uses[0].meeting->time);
  const auto other = std::ranges::find_if_not(fit.uses, isShift);
  return other == fit.uses.end() || written < other->meeting->time ? written : UINT32_MAX;
}

/// Whether the fit is all that its statement learns.
bool standsAlone(const Lesson& fit, const Evaluation& evaluation) {
  return std::ranges::none_of(evaluation.others, [&](const Lesson& other) {
    return other.site != fit.site &&
           anchorOf(other.site, evaluation.split) == anchorOf(fit.site, evaluation.split);
  });
}

} // namespace

std::vector<FitStep> stepsThatSawHeldOutRows(const Question& question) {
  const Evaluation& evaluation = question.evaluation;
  std::vector<FitStep> steps;
  const Stamp* copies = evaluation.copies;
  const bool isSplit =
      copies || std::ranges::none_of(evaluation.trainers, [](const Lesson& trainer) {
        return trainer.overlap.relation == Relation::Covers ||
               trainer.overlap.relation == Relation::Same;
      });
  if (!isSplit) return steps;

  std::uint32_t completed = 0;
  std::uint32_t shifted = UINT32_MAX;
  for (const Lesson& lesson : evaluation.others) {
    if (!sawHeldOutRows(lesson, question)) continue;
    const Fit fit{&lesson, applicationsOf(lesson)};
    if (isHarmless(fit, question)) continue;
    // The neighbour search of an interpolation belongs to the resampling.
    if (copies &&
        anchorOf(lesson.site, evaluation.split) == anchorOf(copies->site, evaluation.split))
      continue;
    if (copies && trace().summaries[lesson.summaries[0]].loop &&
        copies->learned.knows(lesson.summaries[0]) && completedAt(fit) >= copies->time)
      continue;
    const bool shapesTraining = reachesTraining(fit, question);
    const bool shiftsAgain =
        lesson.time > shifted && shiftedAt(fit) != UINT32_MAX && standsAlone(lesson, evaluation);
    // A library's fit is a whole step.
    const bool fitsAgain = lesson.kind == SummaryKind::Fit && !steps.empty() &&
                           steps.back().fits.back()->kind == SummaryKind::Fit &&
                           anchorOf(lesson.site, evaluation.split) !=
                               anchorOf(steps.back().fits.back()->site, evaluation.split) &&
                           !lesson.builtOn(*steps.back().fits.back());
    if (steps.empty() || lesson.time > completed || shiftsAgain || fitsAgain ||
        steps.back().shapesTraining != shapesTraining) {
      steps.push_back({.shapesTraining = shapesTraining});
      completed = shifted = UINT32_MAX;
    }
    steps.back().fits.push_back(&lesson);
    steps.back().readsLabels |= lesson.readsLabels;
    completed = std::min(completed, completedAt(fit));
    shifted = std::min(shifted, shiftedAt(fit));
  }
  return steps;
}

bool isLeftOpen(SiteId site, const Question& question) {
  bool isOpen = false;
  for (const Lesson& lesson : question.evaluation.others) {
    if (lesson.site != site || !lesson.overlap.overlaps()) continue;
    if (sawHeldOutRows(lesson, question) &&
        (lesson.shapesLabels || !lesson.readsFeatures ||
         !isHarmless({&lesson, applicationsOf(lesson)}, question)))
      return false;
    isOpen |= lesson.kind != SummaryKind::Running && !lesson.staleIn;
  }
  return isOpen;
}

std::vector<const Lesson*> undecidedFits(const Question& question) {
  std::vector<const Lesson*> fits;
  for (const Lesson& lesson : question.evaluation.others)
    if (lesson.overlap.relation == Relation::Unknown && !knowsComparison(lesson.input) &&
        isPreprocessing(lesson, question.evaluation) &&
        !isHarmless({&lesson, applicationsOf(lesson)}, question))
      fits.push_back(&lesson);
  return fits;
}

bool isOfFeatures(const FitStep& step, const Evaluation& evaluation) {
  return std::ranges::any_of(step.fits, [&](const Lesson* fit) {
    return (fit->readsFeatures || evaluation.isSeries) &&
           std::ranges::none_of(evaluation.trainers, [&](const Lesson& trainer) {
             return fit->builtOn(trainer) && trainer.readsLabels && trainer.time < fit->time;
           });
  });
}

bool onlyTunes(const FitStep& step, const Question& question) {
  const bool readsLabels = std::ranges::any_of(
      step.fits, [](const Lesson* fit) { return fit->readsLabels && !fit->shapesLabels; });
  return !readsLabels && std::ranges::any_of(question.all, [&](const Evaluation& other) {
    // A pipeline that owes nothing to the step or to its table excuses nothing.
    const bool isRelated = std::ranges::any_of(step.fits, [&](const Lesson* fit) {
      return other.prediction.knows(fit->summaries[0]) ||
             question.rows.compare(other.trainingRows, fit->input).overlaps();
    });
    return isRelated && other.time > question.evaluation.time && !other.overlaps &&
           !other.isCrossValidated &&
           question.rows.compare(question.evaluation.heldOut, other.heldOut).isApart() &&
           std::ranges::all_of(step.fits, [&](const Lesson* fit) {
             return question.rows.compare(fit->input, other.heldOut).isApart();
           });
  });
}

} // namespace leakproof::rows
