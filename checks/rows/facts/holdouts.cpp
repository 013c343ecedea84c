#include "checks/rows/facts/holdouts.h"

#include "checks/facts/merge.h"
#include "checks/facts/paths.h"
#include "checks/rows/domain/summaries.h"
#include "checks/rows/facts/questions.h"

#include <algorithm>

namespace leakproof::rows {
namespace {

using facts::Fit;
using facts::HoldOut;
using facts::Path;

Path placesOf(SiteId site) {
  Path path;
  for (const SiteId each : pathTo(site))
    path.push_back({spanOf(each), trace().sites[each].function->name});
  return path;
}

/// Whether its rows went through code that could not be read.
bool restsOnErrors(const Evaluation& evaluation) {
  return std::ranges::any_of(
      (evaluation.prediction | evaluation.truth).learned(),
      [](SummaryId id) { return trace().summaries[id].kind == SummaryKind::Broken; });
}

/// The variable that has the rows without the other side, in the function that `call` entered.
std::string holderIn(SiteId call, Deps cells, Deps otherSide, RowOracle& rows) {
  const auto holdings = trace().holdings.find(call);
  if (holdings == trace().holdings.end()) return {};
  const auto holders = holdersOf(cells, holdings->second, rows);
  for (const Holding* holder : holders) {
    if (rows.compare(holder->rows, otherSide).share >= nearlyAll) continue;
    // A record whose every part has these rows is named as a whole.
    const std::string record = holder->name.substr(0, holder->name.rfind('.'));
    const bool isWhole = std::ranges::all_of(holdings->second, [&](const Holding& part) {
      return !part.name.starts_with(record + ".") || std::ranges::count(holders, &part);
    });
    return isWhole ? record : holder->name;
  }
  return {};
}

/// A loop whose end was not found is taken to be short, and may as well read all rows.
bool restsOnGuess(const Lesson& lesson) {
  const auto isGuess = [](const Atom* atom) {
    const Atom* count = atom->kind == AtomKind::Any ? atom->arguments[0].atom() : nullptr;
    const auto loop = trace().loops.find(atom->key);
    return count && loop != trace().loops.end() &&
           count == symbolFor(loop->second, SymbolKind::Small).atom();
  };
  return std::ranges::any_of(lesson.input.cells(),
                             [&](const Cell& cell) { return anyAtom(cell.row, isGuess); });
}

/// Lineage takes an array of statistics as a whole, so one that was overwritten or lies beside the
/// right one seems to be applied with it. Exact rows have seen both made, and only one used.
std::vector<Path> leftOver(const Facts& exact, const facts::Facts& lineage) {
  std::vector<std::pair<Path, bool>> made;
  const auto isUsed = [&](const Fit& fit) {
    std::optional<bool> used;
    for (SummaryId id = made.size() + 1; id < trace().summaries.size(); ++id)
      made.emplace_back(placesOf(trace().summaries[id].site),
                        std::ranges::any_of(exact.evaluations, [&](const Evaluation& each) {
                          return each.prediction.knows(id) || each.truth.knows(id);
                        }));
    for (const auto& [path, isKnown] : made)
      if (areAlong(path, fit.statistic)) used = used.value_or(false) || isKnown;
    return used;
  };
  std::vector<Path> paths;
  for (const HoldOut& holdOut : lineage.holdOuts)
    for (const Fit& fit : holdOut.fits)
      if (fit.saw != Fit::TrainingRows && std::ranges::any_of(holdOut.fits, [&](const Fit& other) {
            return &other != &fit && other.application == fit.application &&
                   other.saw == Fit::TrainingRows && isUsed(other) == true && isUsed(fit) == false;
          }))
        paths.push_back(fit.statistic);
  return paths;
}

Fit::Saw sawOf(const Lesson& lesson, const Evaluation& evaluation) {
  const Relation relation = lesson.overlap.relation;
  if (lesson.overlap.isApart()) return Fit::TrainingRows;
  if (relation == Relation::Unknown) return Fit::UnknownRows;
  return relation == Relation::Covers || evaluation.isCrossValidated ? Fit::BothSides
                                                                     : Fit::HeldOutRows;
}

class Supplier {
public:
  Supplier(Facts& exact, bool hasSides) : exact_(exact), rows_(*exact.rows), hasSides_(hasSides) {}

  facts::Facts supply() {
    for (std::size_t i = 0; i < exact_.evaluations.size(); ++i) {
      const Evaluation& mine = exact_.evaluations[i];
      // Several metrics of one model on one set of rows are one hold-out.
      const auto twin = std::ranges::find_if(facts_.holdOuts, [&](const HoldOut& each) {
        const Evaluation& other = exact_.evaluations[*each.evaluation];
        return other.training == mine.training &&
               rows_.compare(other.heldOut, mine.heldOut).relation == Relation::Same;
      });
      const bool isNew = twin == facts_.holdOuts.end();
      HoldOut holdOut = holdOutOf({mine, exact_.evaluations, rows_}, isNew ? i : *twin->evaluation);
      if (isNew)
        facts_.holdOuts.push_back(std::move(holdOut));
      else
        absorb(*twin, std::move(holdOut));
    }
    return std::move(facts_);
  }

private:
  std::size_t tableOf(const Cell& cell) {
    const auto [entry, isNew] = tables_.try_emplace(cell.source, facts_.tables.size());
    if (const Source& source = trace().sources[cell.source]; isNew)
      facts_.tables.push_back({placesOf(source.site), source.name, source.isGenerated});
    return entry->second;
  }

  facts::Side sideOf(Deps cells, Deps otherSide, facts::Role role, const Evaluation& evaluation) {
    facts::Side side{tableOf((cells.cells().empty() ? otherSide : cells).cells()[0]), role,
                     facts::Evidence::Flow};
    if (!evaluation.isCrossValidated)
      for (const SiteId site : pathTo(evaluation.split[0]))
        side.holders.push_back(holderIn(trace().sites[site].caller, cells, otherSide, rows_));
    return side;
  }

  /// The path to a site that a rule may blame, remembered for the probes.
  Path fault(SiteId site, const HoldOut& holdOut, std::span<const SummaryId> summaries = {}) {
    Path path = placesOf(site);
    if (site)
      exact_.faults.push_back(
          {*holdOut.evaluation, path, site, {summaries.begin(), summaries.end()}});
    return path;
  }

  void addFits(const Question& question, HoldOut& holdOut) {
    const Evaluation& evaluation = question.evaluation;
    std::vector<const Lesson*> inSteps;
    for (const FitStep& step : stepsThatSawHeldOutRows(question)) {
      const bool isInside = step.shapesTraining && onlyTunes(step, question);
      const bool shapesHeldOut = isOfFeatures(step, evaluation);
      ++steps_;
      for (const Lesson* each : step.fits) {
        const std::vector<Application> uses = applicationsOf(*each);
        inSteps.push_back(each);
        holdOut.fits.push_back(
            {.statistic = fault(each->site, holdOut, each->summaries),
             .application = placesOf(uses.empty() ? 0 : uses[0].meeting->site),
             .saw = step.shapesTraining ? Fit::BothSides : Fit::HeldOutRows,
             .shapesTraining = step.shapesTraining,
             .shapesHeldOut = shapesHeldOut,
             // The scaling of a target learns nothing of how labels go with features.
             .readsLabels = each->readsLabels && !isInside,
             .isInsideOuterSplit = isInside,
             .step = steps_});
      }
    }
    for (const auto* lessons : {&evaluation.others, &evaluation.trainers})
      for (const Lesson& each : *lessons) {
        const bool trains = lessons == &evaluation.trainers;
        const auto isGuessed = [&](const Lesson& other) {
          return other.site == each.site && restsOnGuess(other);
        };
        if (!trains && !evaluation.overlaps && each.overlap.relation != Relation::Unknown &&
            !isLeftOpen(each.site, question) &&
            std::ranges::none_of(evaluation.others, isGuessed) &&
            std::ranges::none_of(evaluation.trainers, isGuessed))
          holdOut.settled.push_back(placesOf(each.site));
        if ((trains && (each.readsLabels || each.site == evaluation.training)) || each.staleIn ||
            each.kind == SummaryKind::Running || each.kind == SummaryKind::Order ||
            std::ranges::count(inSteps, &each))
          continue;
        holdOut.fits.push_back({.statistic = placesOf(each.site),
                                .saw = sawOf(each, evaluation),
                                .readsLabels = each.readsLabels});
      }
  }

  HoldOut holdOutOf(const Question& question, std::size_t index) {
    const Evaluation& evaluation = question.evaluation;
    HoldOut holdOut{.training = sideOf(evaluation.trainingRows, evaluation.truth,
                                       facts::Role::Train, evaluation),
                    .heldOut = sideOf(evaluation.prediction.onlyCells(), evaluation.trainingRows,
                                      facts::Role::Test, evaluation),
                    .isUsed = true,
                    .isCrossValidated = evaluation.isCrossValidated,
                    .trained = placesOf(evaluation.training),
                    .scored = placesOf(evaluation.score),
                    .evaluation = index,
                    .trainingCut = placesOf(evaluation.trainingCut),
                    .doubts = doubtsOf(question, hasSides_)};
    for (const Cell& cell : (evaluation.heldOut | evaluation.trainingRows).cells())
      holdOut.otherTables.push_back(tableOf(cell));
    for (const SiteId cut : evaluation.split) holdOut.split.push_back(placesOf(cut));
    if (restsOnErrors(evaluation)) return holdOut;

    addFits(question, holdOut);
    holdOut.overlap = overlapOf(question);
    if (holdOut.overlap == facts::Overlap::Partial) fault(evaluation.split[0], holdOut);
    if (holdOut.overlap == facts::Overlap::Whole) fault(evaluation.training, holdOut);
    if (holdOut.overlap == facts::Overlap::KeptModel)
      holdOut.trained = fault(findKeptModel(evaluation), holdOut);
    holdOut.selection = fault(findSelection(question, holdOut), holdOut);
    holdOut.copied = fault(findCopying(evaluation), holdOut);
    holdOut.labelInFeatures = fault(findLabelInFeatures(question), holdOut);
    holdOut.shuffledWindows = fault(findShuffledWindows(question), holdOut);
    holdOut.lookAhead = fault(findLookAhead(question), holdOut);
    return holdOut;
  }

  Facts& exact_;
  RowOracle& rows_;
  bool hasSides_;
  facts::Facts facts_;
  std::map<std::uint32_t, std::size_t> tables_;
  std::size_t steps_ = 0;
};

} // namespace

facts::Facts holdOutsOf(Facts& exact, const facts::Facts& lineage) {
  const UsingStore inUse(*exact.store);
  facts::Facts supplied = Supplier(exact, !lineage.holdOuts.empty()).supply();
  for (const Path& path : leftOver(exact, lineage))
    for (HoldOut& holdOut : supplied.holdOuts) holdOut.settled.push_back(path);
  supplied.gaps = gapsOf(exact, lineage);
  return supplied;
}

Leak leakAt(const Facts& exact, std::size_t evaluation, const std::vector<Path>& faults) {
  Leak leak;
  for (const Fault& each : exact.faults)
    if (each.evaluation == evaluation && std::ranges::count(faults, each.path)) {
      if (!std::ranges::count(leak.faults, each.site)) leak.faults.push_back(each.site);
      for (const SummaryId id : each.summaries)
        if (!std::ranges::count(leak.fits, id)) leak.fits.push_back(id);
    }
  return leak;
}

Leak fitAt(const Facts& exact, std::size_t evaluation, const std::vector<Path>& statistics) {
  const UsingStore inUse(*exact.store);
  Leak leak;
  for (const auto lessons : {&Evaluation::others, &Evaluation::trainers})
    for (const Lesson& each : exact.evaluations[evaluation].*lessons) {
      const Path path = placesOf(each.site);
      if (std::ranges::none_of(statistics, [&](const Path& other) {
            return other.size() == path.size() && facts::areAlong(other, path);
          }))
        continue;
      if (!std::ranges::count(leak.faults, each.site)) leak.faults.push_back(each.site);
      leak.fits.insert(leak.fits.end(), each.summaries.begin(), each.summaries.end());
    }
  return leak;
}

} // namespace leakproof::rows
