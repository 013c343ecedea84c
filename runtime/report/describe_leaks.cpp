#include "runtime/report/wording.h"

#include "leakproof/influence.h"

#include <fmt/format.h>

namespace leakproof::report {
namespace {

const char* scoreName(const Giveaways& result) {
  return result.task == Task::Classification ? "balanced accuracy" : "R²";
}

std::string effectOf(const char* changed, const OutputChange& change, const Influence& result) {
  if (std::isnan(change.largest))
    return fmt::format("their {} changes the output's shape", changed);
  return fmt::format("their {} changes {} of the {} values that reach training, by up to {}",
                     changed, change.cells, result.outputCells, shown(change.largest));
}

} // namespace

std::string sentence(const Influence& result) {
  if (!result.leaks())
    return fmt::format(
        "Changing the {} held-out rows changes none of the {} values that reach training.",
        result.heldOutRows, result.outputCells);
  std::vector<std::string> effects;
  if (result.byFeatures.cells > 0)
    effects.push_back(effectOf("features", result.byFeatures, result));
  if (result.byTargets.cells > 0) effects.push_back(effectOf("targets", result.byTargets, result));
  return fmt::format(
      "The {} held-out rows leak into the step: changing {}. Fit it on the training rows only.",
      result.heldOutRows, fmt::join(effects, ", and changing "));
}

Document describe(const Influence& result) {
  return concluding("Influence of held-out rows", sentence(result),
                    result.leaks() ? Tone::Bad : Tone::Good)
      .add(Figures{{{"values reaching training", rowsCell(result.outputCells)},
                    {"changed by features", rowsCell(result.byFeatures.cells)},
                    {"changed by targets", rowsCell(result.byTargets.cells)}}});
}

std::string sentence(const NearDuplicates& result) {
  if (result.pairs.empty())
    return fmt::format("None of the {} held-out rows has a near-duplicate among the training rows.",
                       result.heldOutRows);
  const std::string found = fmt::format(
      "{} of the {} held-out rows {} a near-duplicate among the training rows ({} exact)",
      result.pairs.size(), result.heldOutRows, result.pairs.size() == 1 ? "has" : "have",
      result.exact);
  if (!result.beyondChance)
    return fmt::format("{}, which coincidence explains: about {:.0f} would by chance.", found,
                       result.expectedByChance);
  return fmt::format("{}, such as row {} and training row {}. Remove the copies, or keep them "
                     "together as a group.",
                     found, result.pairs[0].heldOutRow, result.pairs[0].trainingRow);
}

Document describe(const NearDuplicates& result) {
  Document document = concluding("Near-duplicate rows", sentence(result),
                                 result.beyondChance ? Tone::Bad : Tone::Good);
  if (!result.beyondChance) return document;
  Table table{"Pairs", {"held-out row", "training row", "distance"}};
  for (const DuplicatePair& pair : result.pairs)
    table.rows.push_back(
        {rowsCell(pair.heldOutRow), rowsCell(pair.trainingRow), number(pair.distance)});
  return document.add(abridged(table));
}

std::string sentence(const Giveaways& result) {
  if (result.features.empty()) {
    const auto best = std::max_element(result.scores.begin(), result.scores.end());
    return fmt::format("None of the {} features is shown to give the target away; the best alone, "
                       "feature {}, has {} {}.",
                       result.scores.size(), best - result.scores.begin(), scoreName(result),
                       shown(*best));
  }
  const std::size_t first = result.features[0], others = result.features.size() - 1;
  return fmt::format("Feature {} alone predicts the target with {} {}{}. Check that it is known "
                     "before the outcome.",
                     first, scoreName(result), shown(result.scores[first]),
                     others > 0 ? fmt::format(", and {} more nearly as well", others) : "");
}

Document describe(const Giveaways& result) {
  Document document = concluding("Give-away features", sentence(result),
                                 result.features.empty() ? Tone::Good : Tone::Bad);
  if (result.features.empty()) return document;
  Table table{"Features", {"feature", scoreName(result)}};
  for (const std::size_t feature : result.features)
    table.rows.push_back({rowsCell(feature), number(result.scores[feature])});
  return document.add(table);
}

} // namespace leakproof::report
