#include "leakproof/cross_validation.h"
#include "leakproof/reports.h"

#include <fmt/format.h>

namespace leakproof::report {
namespace {

/// One line of the note. It names the checks that were not run, so silence is not read as a pass.
class Line {
public:
  template <class Result>
  Line& add(const char* name, const Result* result) {
    if (result)
      said_.push_back(sentence(*result));
    else
      skipped_.push_back(name);
    return *this;
  }

  std::string text() {
    if (!skipped_.empty()) said_.push_back(fmt::format("Not run: {}.", fmt::join(skipped_, ", ")));
    return fmt::format("{}", fmt::join(said_, " "));
  }

private:
  std::vector<std::string> said_, skipped_;
};

} // namespace

ResultsNote resultsNote(std::string question, const Evaluation& evaluation,
                        const Evidence& evidence) {
  std::string data = evaluation.description + '.';
  for (const std::string& warning : evaluation.warnings) data += ' ' + warning;
  return {std::move(question), data,
          Line()
              .add("majority class", evidence.majority)
              .add("permutation test", evidence.permutation)
              .text(),
          Line().add("score", &evaluation).add("seed spread", evidence.seeds).text(),
          Line()
              .add("shuffled labels", evidence.shuffledLabels)
              .add("influence of held-out rows", evidence.influence)
              .add("near-duplicates", evidence.nearDuplicates)
              .add("give-away features", evidence.giveaways)
              .text()};
}

} // namespace leakproof::report
