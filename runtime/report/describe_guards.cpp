#include "runtime/report/wording.h"

#include "leakproof/baselines.h"
#include "leakproof/luck.h"
#include "leakproof/wear.h"

namespace leakproof::report {
namespace {

std::string intervalOf(const PairedDifference& paired) {
  return fmt::format("{}, {:g}% interval {} to {}", shown(paired.difference),
                     100 * paired.confidence, shown(paired.low), shown(paired.high));
}

} // namespace

std::string sentence(const SeedSpread& result) {
  const Summary& summary = result.summary;
  return fmt::format(
      "Over {} seeds, {} is {} ± {}, from {} to {}. A gain of {} or less is not evidence.",
      result.scores.size(), result.metric, shown(summary.mean), shown(summary.deviation),
      shown(summary.min), shown(summary.max), shown(result.band()));
}

Document describe(const SeedSpread& result) {
  return concluding("Luck", sentence(result))
      .add(Histogram{
          "One recipe, many seeds", result.metric, result.scores, {{"mean", result.summary.mean}}});
}

std::string sentence(const Comparison& result) {
  std::string conclusion = "These rows do not show that either is better";
  if (result.winner != Winner::Neither)
    conclusion =
        (result.winner == Winner::A ? result.nameA : result.nameB) + " is better on these rows";
  return fmt::format(
      "{}. Of {} rows, only {} got {} right and only {} got {}: a difference in accuracy "
      "of {} (sign test p = {:.2g}).",
      conclusion, result.rows.scored, result.nameA, result.onlyA.size(), result.nameB,
      result.onlyB.size(), intervalOf(result), result.signTest.value_or(1));
}

Document describe(const Comparison& result) {
  Table table{"Rows that only one model got right", {"row", "right"}};
  for (const std::size_t row : result.onlyA) table.rows.push_back({rowsCell(row), result.nameA});
  for (const std::size_t row : result.onlyB) table.rows.push_back({rowsCell(row), result.nameB});
  return concluding("Paired comparison", sentence(result))
      .add(Intervals{
          "Difference",
          "accuracy",
          {{result.nameA + " less " + result.nameB, result.difference, result.low, result.high}}})
      .add(Table{"Accuracy",
                 {"model", "accuracy", "alone right"},
                 {{result.nameA, number(result.meanA), rowsCell(result.onlyA.size())},
                  {result.nameB, number(result.meanB), rowsCell(result.onlyB.size())}}})
      .add(abridged(table));
}

std::string sentence(const Wear& result) {
  return fmt::format(
      "The best of {} settings has {} {} on the {} test rows that picked it, and {} on "
      "{} fresh rows: a fall of {} ± {} over {} repeats.",
      result.settings, result.metric, shown(result.test.mean), result.testRows,
      shown(result.fresh.mean), result.freshRows, shown(result.fall.mean),
      shown(result.fall.deviation), result.repeats.size());
}

Document describe(const Wear& result) {
  return concluding("Test-set wear", sentence(result))
      .add(Intervals{
          "The winner's mean and range over the repeats",
          result.metric,
          {{"test rows", result.test.mean, result.test.min, result.test.max, Tone::Warning},
           {"fresh rows", result.fresh.mean, result.fresh.min, result.fresh.max}}});
}

std::string sentence(const MajorityTest& result) {
  return fmt::format("{} {} the majority baseline: {} {} against {}.", result.model,
                     result.beatsMajority ? "beats" : "is not shown to beat", result.metric,
                     shown(result.score), shown(result.majority));
}

Document describe(const MajorityTest& result) {
  return concluding("Majority baseline", sentence(result),
                    result.beatsMajority ? Tone::Good : Tone::Bad)
      .add(Figures{{{result.metric, number(result.score)}, {"majority", number(result.majority)}}});
}

std::string sentence(const PermutationTest& result) {
  const Summary shuffled = summarize(result.shuffled);
  return fmt::format(
      "The {} is {} on the real labels, {} ± {} on {} shuffles of them (p = {:.2g}), and "
      "{} for the majority baseline.",
      result.metric, shown(result.score), shown(shuffled.mean), shown(shuffled.deviation),
      result.shuffled.size(), result.pValue, shown(result.majority));
}

Document describe(const PermutationTest& result) {
  return concluding("Permutation test", sentence(result))
      .add(Figures{{{result.metric, number(result.score)}, {"p-value", number(result.pValue)}}})
      .add(
          Histogram{"Scores on shuffled labels",
                    result.metric,
                    result.shuffled,
                    {{"real labels", result.score}, {"majority", result.majority, Tone::Warning}}});
}

std::string sentence(const ShuffledLabelTest& result) {
  const Summary shuffled = summarize(result.shuffled);
  constexpr double smallest = 1e-12;
  return fmt::format(
      "{}: over {} shuffles of the labels, {} is {} ± {} where chance is {} (p {} {:.2g}); "
      "on the real labels it is {}.",
      result.beatsChance ? "Held-out labels leak into the pipeline"
                         : "The pipeline falls to chance",
      result.shuffled.size(), result.metric, shown(shuffled.mean), shown(shuffled.deviation),
      shown(result.chance), result.pValue < smallest ? '<' : '=', std::max(result.pValue, smallest),
      shown(result.score));
}

Document describe(const ShuffledLabelTest& result) {
  return concluding("Shuffled labels", sentence(result),
                    result.beatsChance ? Tone::Bad : Tone::Good)
      .add(Histogram{"Scores on shuffled labels",
                     result.metric,
                     result.shuffled,
                     {{"real labels", result.score}, {"chance", result.chance, Tone::Warning}}});
}

} // namespace leakproof::report
