// Keeps the trials of a run as they end, so that it can be resumed or merged with other shards.
#pragma once

#include "tool/confirm/evidence.h"
#include "tool/confirm/experiments/trials.h"

namespace leakproof::confirm {

class Ledger {
public:
  /// Without a file, nothing is kept.
  Ledger(Trials& trials, Evidence& evidence, std::string file)
      : trials_(trials), evidence_(evidence), file_(std::move(file)) {}

  /// Completes the evidence's identity by the contents of the data, and takes up the file's trials.
  /// False if there is no such file yet.
  bool resume(const std::vector<std::string>& data);
  void keep() const;

  /// Runs this shard's trials until `needs` asks for no more.
  template <class Outcome>
  void extend(Series<Outcome>& series, std::size_t most, std::string& problem,
              const std::function<std::size_t()>& needs,
              const std::function<Outcome(std::size_t)>& measure) const {
    const Shard& shard = evidence_.shard;
    std::mutex lock;
    while (true) {
      // A shard cannot know where the others' trials will stop the test.
      Indices missing = upTo(shard.count > 1 ? most : needs());
      std::erase_if(missing, [&](std::size_t trial) {
        return series.contains(trial) || trial % shard.count != shard.index;
      });
      if (missing.empty()) return;
      std::map<std::size_t, std::string> failures;
      trials_.forEach(missing.size(), [&](std::size_t i) {
        std::optional<Outcome> outcome;
        std::string failure;
        try {
          outcome = measure(missing[i]);
        } catch (const Unmeasurable& reason) {
          failure = reason.what();
        }
        const std::scoped_lock guard(lock);
        series[missing[i]] = outcome;
        if (!outcome) failures[missing[i]] = failure;
        if (!failures.empty()) problem = failures.begin()->second;
        keep();
      });
    }
  }

private:
  Trials& trials_;
  Evidence& evidence_;
  std::string file_;
};

/// Of the contents of these files, wherever they lie and in whatever order they are given.
std::uint64_t hashOfFiles(const std::vector<std::string>& paths);

} // namespace leakproof::confirm
