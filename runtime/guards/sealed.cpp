#include "leakproof/wear.h"

#include "runtime/core/input.h"
#include "runtime/core/statistics.h"
#include "runtime/selection/usable_rows.h"

#include <filesystem>
#include <fstream>
#include <mutex>

namespace leakproof {
namespace {

/// Each line of a ledger is this, which carries the format's version, and then a test set's hash.
constexpr std::string_view ledgerTag = "leakproof-look-v1";
constexpr std::string_view byteOrderMark = "\uFEFF";

/// Depends on the rows' contents alone, so that reordering the data does not reset the count.
std::string hashOf(const Dataset& data, const Indices& rows) {
  std::uint64_t sum = 0;
  std::vector<double> cells(data.features.columns() + 1);
  for (const std::size_t row : rows) {
    data.features.readRow(row, cells.data());
    if (!data.targets.empty()) cells.back() = data.targets[row];
    sum += hashOfValues(cells);
  }
  return fmt::format("{:016x}", sum);
}

std::size_t looksIn(const std::string& ledger, const std::string& hash) {
  if (!std::filesystem::exists(ledger)) return 0;
  std::ifstream in(ledger);
  if (!in || !std::filesystem::is_regular_file(ledger))
    throw std::runtime_error(fmt::format("cannot read the ledger '{}'", ledger));
  std::size_t looks = 0;
  for (std::string tag, entry; in >> tag;) {
    if (tag == byteOrderMark) continue;
    if (!tag.ends_with(ledgerTag) || !(in >> entry))
      throw std::runtime_error(fmt::format(
          "'{}' is not a ledger of this version of leakproof: name a new file", ledger));
    looks += entry == hash;
  }
  return looks;
}

void recordLook(const std::string& ledger, const std::string& hash) {
  std::ofstream out(ledger, std::ios::app);
  // The line break comes first, so the entry stands alone however an editor left the file's end.
  out << fmt::format("\n{} {}", ledgerTag, hash) << std::flush;
  if (!out) throw std::runtime_error(fmt::format("cannot write the ledger '{}'", ledger));
}

} // namespace

struct SealedTestSet::State {
  Dataset data;
  SealOptions options;
  std::string hash;
  std::mutex mutex;
  std::size_t unrecordedLooks = 0;

  std::size_t looks() const {
    return options.ledger.empty() ? unrecordedLooks : looksIn(options.ledger, hash);
  }

  /// Returns this look's number.
  std::size_t addLook() {
    const std::lock_guard lock(mutex);
    const std::size_t before = looks();
    if (options.maxLooks > 0 && before >= options.maxLooks)
      throw std::logic_error(fmt::format(
          "the sealed test set has had its {} look(s): choose on dev rows, or get new test rows",
          options.maxLooks));
    if (options.ledger.empty())
      ++unrecordedLooks;
    else
      recordLook(options.ledger, hash);
    return before + 1;
  }
};

SealedTestSet::SealedTestSet(Dataset data, SealOptions options)
    : state_(std::make_unique<State>()) {
  learnableRows(data);
  state_->hash = hashOf(data, reservedRows(data).rows);
  state_->data = std::move(data);
  state_->options = std::move(options);
  // A ledger that cannot be read should stop the program before the training, not after.
  state_->looks();
}

SealedTestSet::~SealedTestSet() = default;

std::size_t SealedTestSet::looks() const {
  const std::lock_guard lock(state_->mutex);
  return state_->looks();
}

Evaluation SealedTestSet::score(const FittedModel& model, const std::vector<Metric>& metrics) {
  const std::size_t look = state_->addLook();
  Evaluation result = scoreFitted(state_->data, {model}, {.metrics = metrics});
  result.description += fmt::format("; look {} at the sealed test set", look);
  // With the truth in hand, further models could be scored without a look being counted.
  result.models[0].folds[0].truth.clear();
  if (look > 1)
    result.warnings.push_back(fmt::format("This is look {} at the sealed test set. If earlier "
                                          "looks guided any choice, the score is too high.",
                                          look));
  return result;
}

} // namespace leakproof
