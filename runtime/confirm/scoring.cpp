#include "runtime/confirm/scoring.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leakproof::confirm {
namespace {

constexpr std::size_t smallestRoundToPair = 5;
constexpr std::size_t mostClassesOfADifference = 20;
/// A prediction that is worked out from its residual moves with the truth's last digits.
constexpr double roundingOfAResidual = 1e-5;

Numbers sorted(Numbers values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values;
}

double meanOf(const Numbers& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double varianceOf(const Numbers& values) {
  const double mean = meanOf(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum / static_cast<double>(values.size());
}

/// The mean and the variance of a round's total over all pairings (Hoeffding, 1951).
struct Pairing {
  double mean = 0;
  double variance = 0;
};

Pairing hitsByChance(const Round& round) {
  const auto n = static_cast<double>(round.truth.size());
  std::map<double, std::pair<double, double>> shares;
  for (const double truth : round.truth) shares[truth].first += 1 / n;
  for (const double predicted : round.predicted)
    if (!std::isnan(predicted)) shares[predicted].second += 1 / n;
  double agreement = 0, correction = 0;
  for (const auto& [label, share] : shares) {
    agreement += share.first * share.second;
    correction += share.first * share.second * (share.first + share.second);
  }
  const double spread = agreement + agreement * agreement - correction;
  return {n * agreement, n > 1 ? n * n * spread / (n - 1) : 0};
}

Pairing squaresByChance(const Round& round) {
  const auto n = static_cast<double>(round.truth.size());
  const double truth = varianceOf(round.truth), predicted = varianceOf(round.predicted);
  const double bias = meanOf(round.truth) - meanOf(round.predicted);
  return {n * (truth + predicted + bias * bias),
          n > 1 ? 4 * n * n * truth * predicted / (n - 1) : 0};
}

Run half(const Run& run, std::size_t parity) {
  const Round all = pooled(run);
  Round part;
  for (std::size_t i = parity; i < all.truth.size(); i += 2) {
    part.truth.push_back(all.truth[i]);
    part.predicted.push_back(all.predicted[i]);
  }
  return {part};
}

/// The rounds of each fold.
using Folds = std::vector<std::vector<Round>>;

void addRuns(Folds folds, bool hasCandidates, std::vector<Run>& runs) {
  std::size_t most = 0;
  for (const std::vector<Round>& fold : folds) {
    most = std::max(most, fold.size());
    for (const Round& round : fold)
      hasCandidates &=
          round.truth.size() >= smallestRoundToPair && isSame(round.truth, fold[0].truth);
  }
  if (!hasCandidates) {
    runs.emplace_back();
    for (std::vector<Round>& fold : folds) std::ranges::move(fold, std::back_inserter(runs.back()));
    return;
  }
  // A fold that stops early keeps its last candidate.
  for (std::size_t candidate = 0; candidate < most; ++candidate) {
    runs.emplace_back();
    for (const std::vector<Round>& fold : folds)
      runs.back().push_back(fold[std::min(candidate, fold.size() - 1)]);
  }
}

} // namespace

Numbers distinct(Numbers values) {
  values = sorted(std::move(values));
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

std::vector<Run> runsOf(const Records& records, int score, bool isCrossValidated) {
  using namespace leakproof_probe;
  std::vector<Folds> all;
  bool startsRun = true, startsFold = true, startsRound = true;
  std::size_t count = 0;
  for (const Event& event : records.events()) {
    startsRun |= event.probe == score + RunStarts;
    startsFold |= startsRun || event.probe == score + FoldStarts;
    startsRound |= startsFold || event.probe == score + RoundStarts;
    if (score == 0 || event.probe != score || event.numbers.empty()) continue;
    if (startsRun) all.emplace_back();
    if (startsFold) all.back().emplace_back();
    if (startsRound) all.back().back().emplace_back();
    startsRun = startsFold = startsRound = false;
    Round& round = all.back().back().back();
    for (std::size_t i = 0; i + 1 < event.numbers.size(); i += 2) {
      round.truth.push_back(event.numbers[i]);
      round.predicted.push_back(event.numbers[i + 1]);
      round.end = ++count;
    }
  }
  const bool hasCandidates =
      isCrossValidated ? records.passed(score + FoldStarts) : all.size() == 1;
  std::vector<Run> runs;
  for (Folds& folds : all) addRuns(std::move(folds), hasCandidates, runs);
  return runs;
}

Round pooled(const Run& run) {
  Round all;
  for (const Round& round : run) {
    all.truth.insert(all.truth.end(), round.truth.begin(), round.truth.end());
    all.predicted.insert(all.predicted.end(), round.predicted.begin(), round.predicted.end());
  }
  return all;
}

bool hasSamePairs(const Run& first, const Run& second) {
  const auto pairsOf = [](const Run& run) {
    const Round all = pooled(run);
    std::vector<std::pair<double, double>> pairs;
    for (std::size_t i = 0; i < all.truth.size(); ++i)
      if (!std::isnan(all.truth[i] + all.predicted[i]))
        pairs.emplace_back(all.truth[i], all.predicted[i]);
    std::ranges::sort(pairs);
    return pairs;
  };
  return pairsOf(first) == pairsOf(second);
}

bool hasSameTruths(const Run& first, const Run& second) {
  return sorted(pooled(first).truth) == sorted(pooled(second).truth);
}

bool hasSamePredictions(const Round& first, const Round& second) {
  if (first.predicted.size() != second.predicted.size()) return false;
  for (std::size_t i = 0; i < first.predicted.size(); ++i)
    if (!isSamePrediction(first, second, i)) return false;
  return true;
}

bool isSamePrediction(const Round& first, const Round& second, std::size_t index) {
  const double a = first.predicted[index], b = second.predicted[index];
  const double size = std::fmax(std::abs(first.truth[index]), std::abs(second.truth[index]));
  return isSame(a, b) || (std::isfinite(a - b) &&
                          std::abs(a - b) <= roundingOfAResidual * std::fmax(size, std::abs(a)));
}

Scoring::Scoring(const Round& control, bool isExact) {
  const Numbers classes = distinct(control.truth);
  const Numbers answers = distinct(control.predicted);
  const auto areWhole = [](const Numbers& values) {
    return std::ranges::all_of(values, [](double value) { return value == std::round(value); });
  };
  if (isExact) {
    // A test such as `f > 0` stands against labels of -1 and 1.
    if (classes == Numbers{-1, 1} && std::ranges::includes(Numbers{0, 1}, answers))
      nearest_ = classes;
  } else if (classes.size() == 2) {
    nearest_ = classes;
  } else if (classes.size() > mostClassesOfADifference && classes.front() < 0 &&
             classes.back() > 0 && std::ranges::includes(Numbers{-1, 1}, answers)) {
    readsSigns_ = true;
  } else if (classes.size() > mostClassesOfADifference || !areWhole(classes) ||
             !areWhole(answers)) {
    task_ = Task::Regression;
  }
}

Run Scoring::read(Run run) const {
  for (Round& round : run) {
    Round kept;
    for (std::size_t i = 0; i < round.truth.size(); ++i) {
      if (std::isnan(round.truth[i])) continue;
      kept.truth.push_back(!readsSigns_ ? round.truth[i] : round.truth[i] > 0 ? 1 : -1);
      kept.predicted.push_back(nearest_.empty() ? round.predicted[i]
                                                : nearest_[round.predicted[i] > meanOf(nearest_)]);
    }
    round = std::move(kept);
  }
  std::erase_if(run, [](const Round& round) { return round.truth.empty(); });
  return run;
}

double Scoring::score(const Run& run) const {
  const Round all = pooled(run);
  double total = 0;
  for (std::size_t i = 0; i < all.truth.size(); ++i)
    total += task_ == Task::Regression ? std::pow(all.truth[i] - all.predicted[i], 2)
                                       : static_cast<double>(all.truth[i] == all.predicted[i]);
  total /= static_cast<double>(all.truth.size());
  return task_ == Task::Regression ? std::sqrt(total) : total;
}

Excess Scoring::excess(const Run& run) const {
  const Round all = pooled(run);
  const auto n = static_cast<double>(all.truth.size());
  const bool isRegression = task_ == Task::Regression;
  Pairing total;
  for (const Round& round : all.truth.size() < smallestRoundToPair * run.size() ? Run{all} : run) {
    const Pairing pairing = isRegression ? squaresByChance(round) : hitsByChance(round);
    total.mean += pairing.mean;
    total.variance += pairing.variance;
  }
  Excess result{score(run), isRegression ? std::sqrt(total.mean / n) : total.mean / n};
  const double ahead =
      isRegression ? total.mean - n * result.score * result.score : n * result.score - total.mean;
  // What is left of a constant prediction's variance is rounding.
  if (total.variance > 1e-12 * total.mean * total.mean / n)
    result.z = ahead / std::sqrt(total.variance);
  return result;
}

Excess Scoring::excess(const Run& run, std::size_t outputs) const {
  Excess least = excess(run);
  if (outputs < 2) return least;
  for (const bool isRowByRow : {true, false}) {
    Run parts;
    for (const Round& round : run) {
      const std::size_t first = parts.size(), count = round.truth.size();
      parts.resize(first + std::min(outputs, count));
      for (std::size_t i = 0; i < count; ++i) {
        Round& part =
            parts[first + (isRowByRow ? i % outputs : i * std::min(outputs, count) / count)];
        part.truth.push_back(round.truth[i]);
        part.predicted.push_back(round.predicted[i]);
      }
    }
    if (const Excess own = excess(parts); own.z < least.z) least = own;
  }
  return least;
}

double Scoring::constantAnswer(const Numbers& labels) const {
  const Numbers known = sorted(labels);
  if (task_ == Task::Regression || known.empty()) return meanOf(known);
  std::map<double, std::size_t> counts;
  for (const double label : known) ++counts[label];
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

const Run& Scoring::best(const std::vector<Run>& runs) const {
  return *std::ranges::max_element(runs, {}, [&](const Run& run) { return lead(score(run), 0); });
}

Run Scoring::bestOfEachFold(const std::vector<Run>& runs) const {
  Run winners = runs[0];
  for (const Run& run : runs)
    for (std::size_t fold = 0; fold < std::min(run.size(), winners.size()); ++fold)
      if (lead(score({run[fold]}), score({winners[fold]})) > 0) winners[fold] = run[fold];
  return winners;
}

double Scoring::scoreOfFairPick(const std::vector<Run>& runs) const {
  Run judged;
  for (const std::size_t parity : {0, 1}) {
    std::vector<Run> halves;
    halves.reserve(runs.size());
    for (const Run& run : runs) halves.push_back(half(run, parity));
    judged.push_back(half(runs[&best(halves) - halves.data()], 1 - parity)[0]);
  }
  return score(judged);
}

} // namespace leakproof::confirm
