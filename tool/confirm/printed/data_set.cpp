#include "tool/confirm/printed/data_set.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leakproof::confirm {
namespace {

constexpr std::size_t mostFilesOfData = 32;
constexpr std::uint64_t largestUnasked = 256 << 20;

double meanOf(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double errorOf(std::span<const double> values, double answer, Metric metric) {
  Numbers errors;
  for (const double value : values)
    errors.push_back(std::pow(std::abs(value - answer), metric == Metric::Mae ? 1 : 2));
  return metric == Metric::Mae ? meanOf(errors) : std::sqrt(meanOf(errors));
}

/// Of the best constant for values that ascend.
double leastErrorOf(std::span<const double> values, Metric metric) {
  return errorOf(values, metric == Metric::Mae ? values[values.size() / 2] : meanOf(values),
                 metric);
}

auto commonestOf(const std::map<std::string, std::size_t>& counts) {
  return *std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
}

} // namespace

DataFiles tablesAmong(const std::vector<std::string>& paths, std::size_t fewestRows) {
  DataFiles files;
  for (const std::string& path : llvm::ArrayRef(paths).take_front(mostFilesOfData)) try {
      if (std::uint64_t size = 0; llvm::sys::fs::file_size(path, size) || size > largestUnasked)
        continue;
      DataFile file = DataFile::read(path);
      if (file.rows() >= fewestRows && !file.isRagged()) files.push_back(std::move(file));
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): it is no table
    }
  return files;
}

DataFiles longestAndAlike(DataFiles files) {
  std::erase_if(files, [](const DataFile& each) { return each.columns() == 1; });
  if (files.empty()) return files;
  std::iter_swap(files.begin(), std::ranges::max_element(files, {}, [](const DataFile& each) {
                   return std::pair(each.rows(), each.columns());
                 }));
  std::erase_if(files,
                [width = files[0].columns()](auto& each) { return each.columns() != width; });
  return files;
}

std::map<std::string, std::size_t> countsIn(const DataFile& file, std::size_t column) {
  std::map<std::string, std::size_t> counts;
  for (std::size_t row = 0; row < file.rows(); ++row) ++counts[file.value(row, column)];
  counts.erase("");
  return counts;
}

DataSet::DataSet(DataFiles files, Indices labels)
    : files_(std::move(files)), labels_(std::move(labels)) {
  std::map<std::string, std::pair<std::ptrdiff_t, std::string>> byValue;
  for (auto&& [file, label] : llvm::zip(files_, labels_)) {
    file.joinIndicators(label);
    Indices& rows = labelled_.emplace_back();
    for (std::size_t row = 0; row < file.rows(); ++row)
      if (const std::string value = file.value(row, label); !value.empty()) {
        rows.push_back(row);
        --byValue.try_emplace(value, 0, file.text(row, label)).first->second.first;
      }
    if (rows.empty()) throw Unmeasurable(file.describe(label) + " of " + file.path() + " is empty");
  }
  std::multimap<std::ptrdiff_t, std::string> ranked;
  for (const auto& [value, entry] : byValue) ranked.insert(entry);
  llvm::append_range(classes_, llvm::make_second_range(ranked));
  if (classes_.size() < 2)
    throw Unmeasurable(describe() + " has one value only, so shuffling it changes nothing");
}

DataSet DataSet::ofLabels(const DataFiles& files) {
  DataSet data(files, Indices(files.size()));
  if (data.files_[0].indicators() != files[0].columns()) {
    data.files_ = files;
    data.outputs_ = files[0].columns();
  }
  return data;
}

std::size_t DataSet::rows() const {
  std::size_t count = 0;
  for (const Indices& rows : labelled_) count += rows.size();
  return count;
}

std::string DataSet::describe() const {
  return (outputs_ > 1 ? "all" : files()[0].describe(labels_[0])) + " of " +
         llvm::sys::path::filename(files()[0].path()).str();
}

Numbers DataSet::numbersOf(std::size_t file) const {
  Numbers numbers;
  for (const std::size_t row : labelled_[file])
    if (const double number = files()[file].number(row, labels_[file]); !std::isnan(number))
      numbers.push_back(number);
  std::ranges::sort(numbers);
  return numbers;
}

std::optional<Chance> DataSet::chanceIn(Metric metric, std::size_t independent) const {
  if (outputs_ > 1) return std::nullopt;
  const auto count = static_cast<double>(independent);
  // Cutting a small held-out side by class can round its shares by a whole row.
  const double rounding = 0.01 + 5 / static_cast<double>(rows());
  if (metric == Metric::Auc) return Chance{0.5, 0.5 + rounding, 1 / std::sqrt(3 * count)};
  // What is printed as R² may be a squared correlation, which is never below zero.
  if (metric == Metric::R2) return Chance{0, 0.1 + rounding, 1 / count};
  if (metric == Metric::Accuracy && 2 * classes_.size() <= rows()) {
    double share = 0;
    for (std::size_t i = 0; i < labels_.size(); ++i)
      share = std::max(share,
                       static_cast<double>(commonestOf(countsIn(files()[i], labels_[i])).second) /
                           static_cast<double>(labelled_[i].size()));
    return Chance{share, share + rounding, std::sqrt(std::max(share * (1 - share), 0.01) / count)};
  }
  if (metric != Metric::Rmse && metric != Metric::Mae) return std::nullopt;
  Chance chance{INFINITY, INFINITY, 0, true};
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    const Numbers all = numbersOf(i);
    if (2 * all.size() <= labelled_[i].size()) return std::nullopt;
    // Most held-out sides miss the rare values that make up much of the spread.
    const std::size_t tail = all.size() / 20;
    const auto middle = std::span(all).subspan(tail, all.size() - 2 * tail);
    chance.level = std::min(chance.level, leastErrorOf(all, metric));
    chance.limit = std::min(chance.limit, (1 - rounding) * leastErrorOf(middle, metric));
  }
  chance.unit = chance.level / std::sqrt(2 * count);
  return chance.level > 0 ? std::optional(chance) : std::nullopt;
}

double DataSet::constantScore(Metric metric) const {
  const auto [shortest, longest] = std::ranges::minmax(
      upTo(labels_.size()), {}, [&](std::size_t i) { return labelled_[i].size(); });
  if (metric == Metric::Rmse || metric == Metric::Mae)
    return errorOf(numbersOf(shortest), meanOf(numbersOf(longest)), metric);
  if (metric != Metric::Accuracy) return metric == Metric::Auc ? 0.5 : 0;
  const std::string answer = commonestOf(countsIn(files()[longest], labels_[longest])).first;
  return static_cast<double>(countsIn(files()[shortest], labels_[shortest])[answer]) /
         static_cast<double>(labelled_[shortest].size());
}

Files DataSet::relabelled(
    const std::function<std::string(std::size_t, std::size_t)>& textFor) const {
  Files changed;
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    std::vector<CellChange> changes;
    for (const std::size_t row : labelled_[i])
      changes.push_back({row, labels_[i], textFor(i, row)});
    changed[files()[i].path()] = files()[i].with(std::move(changes));
  }
  return changed;
}

Files DataSet::shuffled(Random random) const {
  Files changed;
  for (const auto& [file, label, rows] : llvm::zip(files_, labels_, labelled_)) {
    Indices sources = rows;
    random.shuffle(sources);
    std::vector<CellChange> changes;
    for (const auto& [row, source] : llvm::zip(rows, llvm::reverse(sources)))
      for (std::size_t column = label; column < label + outputs_; ++column)
        changes.push_back({row, column, std::string(file.text(source, column))});
    changed[file.path()] = file.with(std::move(changes));
  }
  return changed;
}

Files DataSet::allShuffled(Random random) const {
  Files changed;
  for (const auto& [file, rows] : llvm::zip(files(), labelled_)) {
    std::vector<CellChange> changes;
    for (std::size_t column = 0; column < file.columns(); ++column) {
      Indices sources = rows;
      random.shuffle(sources);
      for (const auto& [row, source] : llvm::zip(rows, sources))
        changes.push_back({row, column, std::string(file.text(source, column))});
    }
    changed[file.path()] = file.with(std::move(changes));
  }
  return changed;
}

Files DataSet::amongTwo(const std::string& first, const std::string& second, Random random) const {
  return relabelled([&](std::size_t, std::size_t) { return random.below(2) ? first : second; });
}

Files DataSet::doubled() const {
  return relabelled([&](std::size_t index, std::size_t row) {
    const DataFile& file = files()[index];
    const double label = file.number(row, labels_[index]);
    return std::isnan(label) ? std::string(file.text(row, labels_[index])) : file.spell(2 * label);
  });
}

Files DataSet::emptied() const {
  Files changed;
  for (const DataFile& file : files()) changed[file.path()];
  return changed;
}

} // namespace leakproof::confirm
