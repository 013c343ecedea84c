/// Every result in words: `sentence` is its conclusion with the numbers, and `describe` a document
/// that `render` turns into text, Markdown, HTML or JSON.
#pragma once

#include "leakproof/data_checks.h"
#include "leakproof/document.h"

namespace leakproof {
struct Comparison;
struct Evaluation;
struct Influence;
struct MajorityTest;
struct Outcomes;
struct PermutationTest;
struct ProbabilityReport;
struct SeedSpread;
struct ShuffledLabelTest;
struct Wear;
} // namespace leakproof

namespace leakproof::report {

Document describe(const ClassificationReport& result);
Document describe(const RegressionReport& result);
Document describe(const ProbabilityReport& result);
Document describe(const Outcomes& result);
Document describe(const ClassBalance& result);
Document describe(const Evaluation& result);
Document describe(const SeedSpread& result);
Document describe(const Comparison& result);
Document describe(const Wear& result);
Document describe(const MajorityTest& result);
Document describe(const PermutationTest& result);
Document describe(const ShuffledLabelTest& result);
Document describe(const Influence& result);
Document describe(const NearDuplicates& result);
Document describe(const Giveaways& result);

std::string sentence(const Evaluation& result);
std::string sentence(const SeedSpread& result);
std::string sentence(const Comparison& result);
std::string sentence(const Wear& result);
std::string sentence(const MajorityTest& result);
std::string sentence(const PermutationTest& result);
std::string sentence(const ShuffledLabelTest& result);
std::string sentence(const Influence& result);
std::string sentence(const NearDuplicates& result);
std::string sentence(const Giveaways& result);

/// The results behind a note. The note says which of the checks were not run.
struct Evidence {
  const MajorityTest* majority = nullptr;
  const PermutationTest* permutation = nullptr;
  const SeedSpread* seeds = nullptr;
  const ShuffledLabelTest* shuffledLabels = nullptr;
  const Influence* influence = nullptr;
  const NearDuplicates* nearDuplicates = nullptr;
  const Giveaways* giveaways = nullptr;
};

/// Fills in five of the six lines. The decision is the author's.
ResultsNote resultsNote(std::string question, const Evaluation& evaluation,
                        const Evidence& evidence = {});

} // namespace leakproof::report
