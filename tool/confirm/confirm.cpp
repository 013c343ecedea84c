#include "tool/confirm/confirm.h"

#include "tool/check/input_options.h"
#include "tool/check/results.h"
#include "tool/confirm/experiments/campaign.h"
#include "tool/confirm/preparation.h"
#include "tool/confirm/report/presenter.h"

#include <fmt/format.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <csignal>

namespace leakproof::tool {
namespace {

using namespace confirm;
namespace cl = llvm::cl;
using sandbox::Isolation;

constexpr std::string_view usage =
    R"(Usage: leakproof confirm [OPTION ...] FILE ... [-- COMPILER AND LINKER FLAGS]
       leakproof confirm [OPTION ...] -p BUILD --target NAME
       leakproof confirm [OPTION ...] --build COMMAND --run COMMAND

Builds a copy of the program with probes in it and runs trials, which change none of your
files. Each finding gets a verdict and its effect on the score; each pipeline gets the
scores of the majority class and of shuffled labels.

Examples:
  leakproof confirm train.cpp --arg=data.csv -- -O2 -larmadillo
  leakproof confirm -p build --target train --format html --output report.html
  leakproof confirm --build make --run './train data.csv' --budget 10m --state trials.bin
)";

struct Options {
  InputOptions inputs;
  Presenter presenter;
  cl::list<std::string> arguments{"arg", cl::value_desc("text"),
                                  cl::desc("An argument for the program; give one for each")};
  cl::opt<std::string> input{"stdin", cl::value_desc("file"),
                             cl::desc("The program's standard input")};
  cl::opt<std::string> target{"target", cl::value_desc("name"),
                              cl::desc("The executable to build in the CMake build folder of -p")};
  cl::opt<std::string> build{"build", cl::value_desc("command"),
                             cl::desc("A shell command that builds the program")};
  cl::opt<std::string> run{"run", cl::value_desc("command"),
                           cl::desc("A shell command that runs what --build made")};
  cl::list<std::string> findings{
      "finding", cl::value_desc("which"),
      cl::desc("Test only the findings of this check, line or FILE:LINE")};
  cl::opt<bool> noEffect{"no-effect", cl::desc("Do not measure what closing each leak does")};
  cl::opt<std::string> budget{"budget", cl::value_desc("time"),
                              cl::desc("Stop the trials after this long, such as 90s, 10m or 2h")};
  cl::opt<std::string> state{"state", cl::value_desc("file"),
                             cl::desc("Keep the trials in this file, and resume from it")};
  cl::opt<std::string> shard{"shard", cl::value_desc("K/N"),
                             cl::desc("Run share K of N of the trials, for `leakproof merge`")};
  cl::opt<std::uint64_t> seed{
      "seed", cl::value_desc("n"),
      cl::desc("Seeds the trials, the clock and random_device (default: 0)")};
  cl::opt<Isolation> isolation{
      "isolation", cl::desc("How trials are kept from your files (default: the first that works)"),
      cl::values(clEnumValN(Isolation::Bubblewrap, "bubblewrap", "Private views of the folders"),
                 clEnumValN(Isolation::Landlock, "landlock", "A working copy; other writes fail"),
                 clEnumValN(Isolation::None, "none", "For disposable containers only"))};
  cl::opt<bool> allowNetwork{"allow-network", cl::desc("Let the build and the trials connect")};
};

/// Always one line, whatever a file is called.
void say(llvm::StringRef text) {
  std::string line = text.str();
  std::ranges::replace_if(line, [](unsigned char each) { return std::iscntrl(each); }, '?');
  llvm::errs() << "leakproof: " << line << '\n';
}

sandbox::Seconds parseBudget(llvm::StringRef text) {
  if (text.empty()) return {};
  llvm::StringRef digits = text;
  double unit = 1, amount = 0;
  if (digits.consume_back("h"))
    unit = 3600;
  else if (digits.consume_back("m"))
    unit = 60;
  else
    digits.consume_back("s");
  if (digits.getAsDouble(amount) || !(amount > 0))
    throw std::runtime_error("--budget=" + text.str() + " is no time; write it as 90s, 10m or 2h");
  return sandbox::Seconds(amount * unit);
}

Shard parseShard(const Options& options) {
  if (options.shard.empty()) return {};
  const auto [first, second] = llvm::StringRef(options.shard).split('/');
  std::size_t number = 0, count = 0;
  if (first.getAsInteger(10, number) || second.getAsInteger(10, count) || number == 0 ||
      number > count || count > mostShuffles)
    throw std::runtime_error(
        fmt::format("--shard={} names no shard; write K/N, with K from 1 to N and N at most {}",
                    options.shard.getValue(), mostShuffles));
  if (options.state.empty())
    throw std::runtime_error(
        "--shard needs --state FILE, to keep its trials for `leakproof merge`");
  return {number - 1, count};
}

void checkInputs(const Options& options, const Arguments& arguments) {
  const auto refuse = [](bool isWrong, const std::string& text) {
    if (isWrong) throw std::runtime_error(text);
  };
  const bool hasBuild = !options.build.empty() || !options.target.empty();
  refuse(options.build.empty() != options.run.empty(), "--build and --run go together; give both");
  refuse(!options.target.empty() && !options.build.empty(), "give --target or --build, not both");
  refuse(!options.target.empty() && options.inputs.buildPath.empty(),
         "--target needs the CMake build folder; give it with -p");
  refuse(hasBuild && arguments.flags, "the build has its own flags; leave out those after --");
  refuse(
      !hasBuild && options.inputs.paths.empty(),
      "there is no program to run; name its files, or give -p and --target, or --build and --run");
  refuse(!options.input.empty() && !llvm::sys::fs::is_regular_file(options.input),
         "--stdin=" + options.input + " is not a regular file; every trial must read it anew");
}

std::function<bool(std::size_t)> chosenFindings(const Options& options, const Analysis& analysis) {
  std::vector<bool> chosen(analysis.findings.size(), options.findings.empty());
  for (const std::string& which : options.findings) {
    bool matches = false;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const Finding& finding = analysis.findings[i];
      const std::string place = fmt::format("{}:{}", finding.where.file, finding.where.line);
      if (which == finding.check || which == program::fullName(finding) || which == place ||
          place.ends_with("/" + which) || place.ends_with(":" + which))
        chosen[i] = matches = true;
    }
    if (!matches)
      throw std::runtime_error("--finding=" + which +
                               " matches no finding; `leakproof check` lists them");
  }
  return [chosen](std::size_t index) -> bool { return chosen[index]; };
}

/// The same on every machine that has the same sources, wherever they lie.
std::string identityOf(const Options& options, const std::vector<std::string>& files) {
  std::string all =
      fmt::format("{} {}\n{}", options.seed.getValue(), options.run.getValue(),
                  fmt::join(options.arguments.begin(), options.arguments.end(), "\n"));
  for (const std::string& file : files)
    if (const auto text = llvm::MemoryBuffer::getFile(file)) all += (*text)->getBuffer();
  return std::to_string(llvm::xxHash64(all));
}

/// While it lives, a signal ends the jobs, so that their folders are gone before leakproof is.
class Interruption {
public:
  explicit Interruption(const sandbox::Sandbox& sandbox) {
    current = &sandbox;
    for (const int each : signals)
      std::signal(each, [](int) {
        happened = 1;
        current->cancel(); // NOLINT(bugprone-signal-handler): it is made for this
      });
  }
  ~Interruption() {
    for (const int each : signals) std::signal(each, SIG_DFL);
  }

  static inline volatile std::sig_atomic_t happened = 0;

private:
  static constexpr std::array signals{SIGINT, SIGTERM};
  static inline const sandbox::Sandbox* current = nullptr;
};

int confirmProgram(const Options& options, const Arguments& arguments) {
  checkInputs(options, arguments);
  TrialOptions trialOptions{
      .seed = options.seed, .jobs = options.inputs.jobs, .budget = parseBudget(options.budget)};
  trialOptions.job.arguments.assign(options.arguments.begin(), options.arguments.end());
  trialOptions.job.stdinFile = options.input;
  CampaignOptions campaign{.measuresEffects = !options.noEffect,
                           .shard = parseShard(options),
                           .stateFile = options.state,
                           .progress = say};

  sandbox::SandboxOptions isolation{.allowNetwork = options.allowNetwork};
  if (options.isolation.getNumOccurrences()) isolation.isolation = options.isolation;
  const std::unique_ptr<sandbox::Sandbox> box = orThrow(sandbox::Sandbox::create(isolation));
  const Interruption interruption(*box);

  const Description description{
      options.inputs.request(arguments),
      options.target,
      options.build,
      options.run,
      {.jobs = options.inputs.jobs, .useCache = !options.inputs.noCache, .progress = say}};
  const Analysed analysed = analyseProgram(*box, description);
  const Analysis& analysis = analysed.analysis();
  if (analysis.pipelines.empty()) {
    std::string causes;
    for (const Gap& gap : analysis.gaps)
      causes += fmt::format("\n{}:{}: note: {}", gap.where.file, gap.where.line, gap.text);
    throw std::runtime_error("no pipeline was recognised, so there is nothing to measure; mark it "
                             "with LEAKPROOF_LABELS and LEAKPROOF_SCORE from <leakproof/probe.h>" +
                             causes);
  }
  campaign.wants = chosenFindings(options, analysis);
  Evidence evidence{.root = output::repositoryOf(analysed.project),
                    .files = gatherResults(analysed.project).files,
                    .gaps = analysis.gaps};
  campaign.identity = identityOf(options, evidence.files);

  Instrumented built = buildWithProbes(*box, analysed, description.options);
  Trials trials(*box, std::move(built.program), trialOptions);
  runCampaign(analysis, built.plan, trials, campaign, evidence);
  return options.presenter.present(evidence, "confirm");
}

} // namespace

int runConfirm(const Arguments& arguments) {
  Options options;
  if (const std::optional<int> status = parseOptions(arguments, usage)) return *status;
  if (llvm::Error error = options.presenter.output.settle(arguments)) return fail(std::move(error));
  try {
    return confirmProgram(options, arguments);
  } catch (const std::exception& error) {
    return options.presenter.output.fail(
        "confirm", llvm::createStringError(Interruption::happened ? "interrupted" : error.what()));
  }
}

} // namespace leakproof::tool
