#include "tool/confirm/experiments/trials.h"

#include "runtime/core/parallel.h"

#include <fmt/core.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <unistd.h>

namespace leakproof::confirm {

using sandbox::Ending;
using sandbox::Seconds;

/// Larger records are of whole tables, and the trials that ask for those end before training.
constexpr std::size_t largestRemembered = std::size_t{1} << 20;

Trials::Trials(sandbox::Sandbox& sandbox, sandbox::Program program, TrialOptions options)
    : sandbox_(sandbox), program_(std::move(program)), options_(std::move(options)) {
  options_.job.environment["LEAKPROOF_SEED"] = std::to_string(options_.seed);
  // Sums over a changing number of threads differ in their last digits, and the trials use the
  // cores anyway.
  for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"})
    if (!std::getenv(name)) options_.job.environment[name] = "1";
}

sandbox::Outcome Trials::launch(std::string orders, const sandbox::Limits& limits) {
  sandbox::Job job = options_.job;
  job.input = std::move(orders);
  job.limits = limits;
  llvm::Expected<sandbox::Outcome> outcome = sandbox_.run(program_, job);
  if (!outcome) throw std::runtime_error(llvm::toString(outcome.takeError()));
  if (outcome->ending == Ending::Cancelled) throw std::runtime_error("interrupted");
  ++count_;
  return std::move(*outcome);
}

Records Trials::control(const Orders& orders) {
  const std::uint64_t memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                               static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  sandbox::Limits& limits = options_.job.limits;
  limits.records = memory / 8;
  limits.memory = memory / 10 * 9;
  const sandbox::Outcome outcome = launch(orders.bytes(), limits);
  if (outcome.ending == Ending::RecordLimit)
    throw std::runtime_error("the program's tables are too large to be captured on this machine; "
                             "confirm it on a sample of the data");
  if (!outcome.succeeded())
    throw std::runtime_error(fmt::format(
        "the program {} before anything was changed; make sure that it runs from this folder, and "
        "give it its arguments with --arg and its input with --stdin\n{}",
        describe(outcome),
        llvm::StringRef(outcome.errorTail.empty() ? outcome.outputTail : outcome.errorTail)
            .take_back(2000)
            .rtrim()
            .str()));
  Records records(outcome.records);
  if (!records.passed(0))
    throw std::runtime_error("the program that ran carries no probes; make sure that --run starts "
                             "what --build makes, without building it again");

  controlTime_ = outcome.wallTime;
  controlHash_ = llvm::xxh3_64bits(outcome.records);
  limits.time = std::max(Seconds(30), 20 * controlTime_);
  limits.memory = 4 * outcome.peakMemory + (std::uint64_t{1} << 30);
  limits.disk = std::min(limits.disk, 4 * outcome.peakDisk + (std::uint64_t{1} << 28));
  const std::uint64_t each = outcome.peakMemory + 4 * outcome.records.size() + 1;
  if (options_.jobs == 0)
    options_.jobs = std::clamp<std::uint64_t>(memory / 2 / each, 1,
                                              llvm::hardware_concurrency().compute_thread_count());
  start_ = std::chrono::steady_clock::now();
  return records;
}

void Trials::remember(Memo& memo, std::function<void()> added) {
  memo_ = &memo;
  added_ = std::move(added);
}

Records Trials::run(const Orders& orders) {
  if (mustRepeat_) {
    const std::optional<Orders> plain = orders.onlyRecords();
    if (!plain || !Records(recordsOf(*plain, nullptr)).hasSameTables(*mustRepeat_))
      throw NeedsTraining();
  }
  return Records(recordsOf(orders, nullptr));
}

std::optional<Records> Trials::repeat(const Orders& orders) {
  const std::string bytes = recordsOf(orders, [&](std::string& records) {
    if (llvm::xxh3_64bits(records) == controlHash_) records = "same";
  });
  return bytes == "same" ? std::nullopt : std::optional(Records(bytes));
}

std::string Trials::recordsOf(const Orders& orders,
                              const std::function<void(std::string&)>& shorten) {
  std::string bytes = orders.bytes();
  const std::uint64_t key = llvm::xxh3_64bits(bytes) + controlHash_;
  if (const std::scoped_lock lock(memoLock_); memo_ && memo_->contains(key)) return memo_->at(key);
  sandbox::Limits limits = options_.job.limits;
  const Seconds left = options_.budget - (std::chrono::steady_clock::now() - start_);
  const bool isLast = hasBudget() && left < limits.time;
  if (isLast && left.count() <= 0) throw OutOfTime();
  if (isLast) limits.time = left;
  sandbox::Outcome outcome = launch(std::move(bytes), limits);
  if (isLast && outcome.ending == Ending::TimeLimit) throw OutOfTime();
  if (outcome.deniedWrite)
    throw Unmeasurable(
        fmt::format("the program was kept from writing {}, and may have read a stale "
                    "file; have it write inside its working folder",
                    *outcome.deniedWrite));
  if (!outcome.succeeded())
    throw Unmeasurable(fmt::format("on changed data the program {}", describe(outcome)));
  if (shorten) shorten(outcome.records);
  if (const std::scoped_lock lock(memoLock_);
      added_ && outcome.records.size() <= largestRemembered) {
    memo_->try_emplace(key, outcome.records);
    added_();
  }
  return std::move(outcome.records);
}

void Trials::forEach(std::size_t count, const std::function<void(std::size_t)>& work) const {
  parallelFor(count, {.threads = options_.jobs}, work);
}

} // namespace leakproof::confirm
