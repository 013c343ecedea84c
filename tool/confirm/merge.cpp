#include "tool/confirm/confirm.h"
#include "tool/confirm/report/presenter.h"

#include <fmt/format.h>

#include <set>

namespace leakproof::tool {
namespace {

using confirm::Evidence;

constexpr std::string_view usage = R"(Usage: leakproof merge [OPTION ...] FILE ...

Gives the verdicts from the files that `leakproof confirm --shard K/N --state FILE` wrote.
They are those that one machine would have given.

Example:
  leakproof merge shard-*.bin --format html --output report.html
)";

llvm::Expected<Evidence> merged(const std::vector<std::string>& files) {
  if (files.empty())
    return llvm::createStringError("there is nothing to merge; name the file of each shard");
  Evidence all;
  std::set<std::size_t> missing;
  for (const std::string& file : files) {
    llvm::Expected<Evidence> shard = confirm::loadEvidence(file);
    if (!shard) return shard.takeError();
    if (&file == files.data()) {
      all = *shard;
      for (std::size_t number = 1; number <= all.shard.count; ++number) missing.insert(number);
    } else if (shard->identity != all.identity || shard->shard.count != all.shard.count) {
      return llvm::createStringError(
          fmt::format("{} and {} are not shards of one run; give every shard the same program, "
                      "data, arguments, seed and N",
                      files[0], file));
    } else {
      all.absorb(*shard);
      all.trials += shard->trials;
    }
    if (!shard->isFinished)
      return llvm::createStringError(fmt::format("shard {} of {} was interrupted; run it again "
                                                 "with --state {}, and it goes on where it stopped",
                                                 shard->shard.index + 1, shard->shard.count, file));
    missing.erase(shard->shard.index + 1);
  }
  if (!missing.empty())
    return llvm::createStringError(fmt::format(
        "missing: shard {} of {}; run `leakproof confirm --shard {}/{}` and name its file too",
        fmt::join(missing, ", "), all.shard.count, *missing.begin(), all.shard.count));
  all.shard = {};
  return all;
}

} // namespace

int runMerge(const Arguments& arguments) {
  llvm::cl::list<std::string> files(llvm::cl::Positional, llvm::cl::desc("FILE ..."));
  confirm::Presenter presenter;
  if (const std::optional<int> status = parseOptions(arguments, usage)) return *status;
  if (llvm::Error error = presenter.output.settle(arguments)) return fail(std::move(error));
  llvm::Expected<Evidence> evidence = merged({files.begin(), files.end()});
  if (!evidence) return presenter.output.fail("merge", evidence.takeError());
  return presenter.present(*evidence, "merge");
}

} // namespace leakproof::tool
