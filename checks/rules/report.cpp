#include "checks/rules/report.h"

#include "checks/facts/paths.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

namespace leakproof::rules {
namespace {

using facts::areOnOneLine;
using facts::Fit;
using facts::HoldOut;
using facts::Path;
using facts::Place;

const Place& anchorOf(const Path& path, const HoldOut& holdOut) {
  return path[anchorIn(path, holdOut)];
}

/// A step inside the model. Lineage knows the call that leads there, and exact rows the statement.
const Place& shown(const Path& path, const HoldOut& holdOut) {
  return holdOut.evaluation ? path.back() : anchorOf(path, holdOut);
}

std::string splitText(const HoldOut& holdOut, std::size_t part) {
  if (holdOut.isCrossValidated) return "the rows are cut into folds";
  if (holdOut.split.size() == 1) return "the rows are split";
  if (holdOut.split[1] == holdOut.scored)
    return part == 0 ? "the bounds of this loop choose the training rows"
                     : "the bounds of this loop choose the held-out rows";
  return part == 0 ? "the held-out rows are loaded" : "the training rows are loaded";
}

std::string fitText(const Fit& fit) {
  constexpr std::string_view rows[] = {"training rows", "held-out rows",
                                       "training and held-out rows", "other rows",
                                       "rows that could not be compared with the held-out ones"};
  return fmt::format("learns from {} of {}", fit.readsLabels ? "labels" : "features",
                     rows[fit.saw]);
}

std::string loadText(const facts::Table& table) {
  return table.isGenerated    ? "generates rows"
         : table.name.empty() ? "reads rows"
                              : "reads rows from " + table.name;
}

/// The user's name for the rows in the function at this depth, or in one around it.
std::string nameOf(const facts::Side& side, std::size_t depth, const char* fallback) {
  for (std::size_t i = std::min(depth + 1, side.holders.size()); i-- > 0;)
    if (!side.holders[i].empty()) return "'" + side.holders[i] + "'";
  return side.variable.empty() ? fallback : "'" + side.variable + "'";
}

std::vector<Step> stepsOf(const HoldOut& holdOut, const facts::Facts& facts) {
  std::list<std::pair<const Path*, Step>> all;
  const auto add = [&](StepKind kind, const Path& path, std::string text) {
    if (path.empty()) return;
    const Place& place = kind >= StepKind::Train ? shown(path, holdOut) : path.back();
    if (std::ranges::none_of(all, [&](const auto& each) {
          const Step& step = each.second;
          return step.kind == kind && areOnOneLine(step.where, place.where) && step.text == text;
        }))
      all.push_back({&path, {kind, place.where, place.function, std::move(text)}});
  };
  std::vector<std::size_t> tables{holdOut.training.table, holdOut.heldOut.table};
  tables.insert(tables.end(), holdOut.otherTables.begin(), holdOut.otherTables.end());
  for (const std::size_t table : tables)
    add(StepKind::Load, facts.tables[table].load, loadText(facts.tables[table]));
  for (const Fit& fit : holdOut.fits) add(StepKind::Fit, fit.statistic, fitText(fit));
  add(StepKind::Resample, holdOut.copied, "copies rows");
  for (std::size_t part = 0; part < holdOut.split.size(); ++part)
    add(StepKind::Split, holdOut.split[part], splitText(holdOut, part));
  add(StepKind::Train, holdOut.trained,
      holdOut.overlap != facts::Overlap::None
          ? "trains on rows that include held-out ones"
          : "trains on " + nameOf(holdOut.training, 0, "the training rows"));
  add(StepKind::Select, holdOut.selection, "picks a winner by the held-out score");
  if (holdOut.scored.empty())
    add(StepKind::Score, holdOut.predicted,
        "gives " + nameOf(holdOut.heldOut, 0, "the held-out rows") + " to the model");
  add(StepKind::Score, holdOut.scored, "compares predictions with held-out labels");
  all.sort([](const auto& a, const auto& b) { return runsBefore(*a.first, *b.first); });
  std::vector<Step> steps;
  for (auto& [path, step] : all) steps.push_back(std::move(step));
  return steps;
}

void addNote(Finding& finding, const Span& where, std::string text) {
  if (std::ranges::none_of(finding.notes, [&](const Note& each) {
        return areOnOneLine(each.where, where) && each.text == text;
      }))
    finding.notes.push_back({where, std::move(text)});
}

Finding findingOf(const Charge& charge, const HoldOut& holdOut) {
  const Path& fault = charge.accusation.faults[0];
  const std::size_t depth = anchorIn(fault, holdOut);
  std::string repair = "to repair it, " + std::string(charge.accusation.words.repair);
  const auto fill = [&](const char* blank, const facts::Side& side, const char* fallback) {
    boost::replace_all(repair, blank,
                       holdOut.isCrossValidated ? fallback : nameOf(side, depth, fallback));
  };
  fill("{train}", holdOut.training, "the training rows");
  fill("{test}", holdOut.heldOut, "the held-out rows");
  return {.check = std::string(charge.rule->name),
          .where = fault[depth].where,
          .function = fault[depth].function,
          .message = std::string(charge.accusation.words.message),
          .repair = {fault[depth].where, repair},
          .pipeline = charge.holdOut};
}

void addFaults(Finding& finding, const Accusation& accusation, const HoldOut& holdOut) {
  if (accusation.readsLabels && !std::exchange(finding.readsLabels, true))
    finding.message = accusation.words.message;
  for (const Path& fault : accusation.faults) {
    for (std::size_t i = anchorIn(fault, holdOut) + 1; i + 1 < fault.size(); ++i)
      addNote(finding, fault[i].where, "through this call of '" + fault[i + 1].function + "'");
    if (!areOnOneLine(fault.back().where, finding.where))
      addNote(finding, fault.back().where, std::string(accusation.words.faultNote));
  }
}

void addSteps(Finding& finding, const HoldOut& holdOut) {
  for (std::size_t part = 0; part < holdOut.split.size(); ++part)
    if (const std::string text = splitText(holdOut, part); !holdOut.split[part].empty())
      addNote(finding, holdOut.split[part].back().where,
              text.ends_with(" rows") ? text : text + " here");
  if (!holdOut.trained.empty())
    addNote(finding, shown(holdOut.trained, holdOut).where, "the model is trained here");
  if (!holdOut.scored.empty())
    addNote(finding, shown(holdOut.scored, holdOut).where, "the held-out rows are scored here");
}

/// Each fault once. A fit goes to the first rule that blames it. Several hold-outs may show another
/// fault from different functions, and the innermost of those speaks.
std::vector<Charge> chargesOf(const facts::Facts& facts) {
  std::vector<Charge> charges;
  const auto depthOf = [&](const Charge& each) {
    return anchorIn(each.accusation.faults[0], facts.holdOuts[each.holdOut]);
  };
  for (const Rule& rule : allRules)
    for (std::size_t i = 0; i < facts.holdOuts.size(); ++i) {
      if (!facts.holdOuts[i].isUsed) continue;
      for (Accusation& accusation : rule.ask(facts.holdOuts[i])) {
        Charge charge{&rule, i, std::move(accusation)};
        const std::vector<Path>& faults = charge.accusation.faults;
        const auto known = std::ranges::find_if(charges, [&](const Charge& each) {
          return (each.rule == &rule || charge.accusation.isOfFit) &&
                 std::ranges::find_first_of(faults, each.accusation.faults) != faults.end();
        });
        if (known == charges.end())
          charges.push_back(std::move(charge));
        else if (!charge.accusation.isOfFit && depthOf(charge) > depthOf(*known))
          *known = std::move(charge);
      }
    }
  return charges;
}

std::vector<Gap> gapsOf(const facts::Facts& facts, const std::vector<Charge>& charges) {
  std::vector<Gap> gaps = facts.gaps;
  const auto addLoss = [&](const Span& where, const std::string& text) {
    if (std::ranges::none_of(facts.gaps, [&](const Gap& other) {
          return other.mayHidePipeline && areOnOneLine(other.where, where);
        }))
      gaps.push_back({where, text, true});
  };
  for (std::size_t i = 0; i < facts.holdOuts.size(); ++i) {
    const HoldOut& holdOut = facts.holdOuts[i];
    for (const facts::Loss& loss : holdOut.losses) addLoss(loss.path.back().where, loss.text);
    if (!std::ranges::count(charges, i, &Charge::holdOut))
      gaps.insert(gaps.end(), holdOut.doubts.begin(), holdOut.doubts.end());
  }
  // Either the sides are the same rows, or their cut was lost.
  const auto isUncut = [](const HoldOut& each) { return each.isUncut && !each.evaluation; };
  if (const auto used = std::ranges::find_if(facts.holdOuts, &HoldOut::isUsed);
      facts.isOfLearning && used != facts.holdOuts.end() && !used->split[0].empty() &&
      std::ranges::all_of(facts.holdOuts, isUncut))
    addLoss(used->split[0].back().where,
            "nothing was seen to part these held-out rows from the training rows, so the two may "
            "be the same; cut them by a range or a test, or accept this in a baseline");
  if (!facts.unfollowedSplit.empty())
    addLoss(
        facts.unfollowedSplit.back().where,
        "rows seem to be held out here, but were not followed from where they are loaded; make "
        "that code compile or describe it in a model file, or mark this '// leakproof: not-data'");
  return gaps;
}

void addSightings(const facts::Facts& facts, Analysis& analysis) {
  const auto add = [&](const Path& path, std::string text) {
    if (!path.empty()) analysis.sightings.push_back({path.back().where, std::move(text)});
  };
  if (facts.holdOuts.empty())
    for (const facts::Table& table : facts.tables) add(table.load, loadText(table));
  for (const facts::Side& side : facts.loneSides)
    add(side.named, fmt::format("'{}' holds {} rows", side.variable,
                                side.role == facts::Role::Train ? "training" : "held-out"));
  for (const Fit& fit : facts.loneFits)
    add(fit.statistic, "fits on rows that were not seen to be split");
  for (const facts::Loss& loss : facts.losses) add(loss.path, "lost: " + loss.text);
}

} // namespace

Report report(const facts::Facts& facts) {
  Report made{.charges = chargesOf(facts)};
  Analysis& analysis = made.analysis;
  for (const HoldOut& holdOut : facts.holdOuts)
    analysis.pipelines.push_back({.entry = facts.entry.function,
                                  .where = facts.entry.where,
                                  .crossValidated = holdOut.isCrossValidated,
                                  .steps = stepsOf(holdOut, facts),
                                  .holdOut = std::make_shared<HoldOut>(holdOut),
                                  .evaluation = holdOut.evaluation.value_or(0),
                                  .isExact = holdOut.evaluation.has_value()});
  // The charges of one check on one line are one finding.
  std::vector<Finding>& findings = analysis.findings;
  for (Charge& charge : made.charges) {
    const HoldOut& holdOut = facts.holdOuts[charge.holdOut];
    Finding own = findingOf(charge, holdOut);
    const auto same = std::ranges::find_if(findings, [&](const Finding& each) {
      return each.check == own.check && areOnOneLine(each.where, own.where);
    });
    charge.finding = same - findings.begin();
    if (same == findings.end()) findings.push_back(std::move(own));
    addFaults(findings[charge.finding], charge.accusation, holdOut);
  }
  for (Finding& finding : findings) addSteps(finding, facts.holdOuts[finding.pipeline]);
  analysis.gaps = gapsOf(facts, made.charges);
  addSightings(facts, analysis);
  return made;
}

} // namespace leakproof::rules
