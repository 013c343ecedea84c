#include "tool/output/options.h"

#include "checks/program/paths.h"
#include "tool/command_line.h"
#include "tool/output/overwriting.h"
#include "tool/output/writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <unistd.h>

#include <algorithm>
#include <array>

namespace leakproof::tool::output {
namespace {

struct Format {
  std::string_view name;
  void (*write)(const Report&, llvm::raw_ostream&);
};

constexpr std::array sharedFormats{Format{"json", writeJson}, Format{"sarif", writeSarif},
                                   Format{"github", writeGithub}, Format{"gitlab", writeGitlab},
                                   Format{"junit", writeJunit}};

std::vector<std::string> withSharedFormats(std::vector<std::string> formats) {
  for (const Format& format : sharedFormats) formats.emplace_back(format.name);
  return formats;
}

void writeAs(const std::string& format, const Report& report, OutputOptions::OwnWriter ownWriter,
             llvm::raw_ostream& out) {
  const auto* shared = std::ranges::find(sharedFormats, format, &Format::name);
  if (shared == sharedFormats.end())
    ownWriter(format, out);
  else
    shared->write(report, out);
}

std::string wouldOverwrite(const std::string& file) {
  return "--output would overwrite the input '" + file + "'; put the report's name after --output";
}

std::string cannotWrite(const std::string& file, std::error_code cause) {
  return "cannot write '" + file + "': " + cause.message() + "; give --output another file";
}

} // namespace

OutputOptions::OutputOptions(std::vector<std::string> ownFormats)
    : formats_(withSharedFormats(std::move(ownFormats))),
      formatHelp_("One of " + llvm::join(formats_, ", ")),
      format_("format", llvm::cl::value_desc("name"), llvm::cl::desc(formatHelp_),
              llvm::cl::init(formats_.front())),
      outputs_("output", llvm::cl::value_desc("file"),
               llvm::cl::desc("Write the report to a file; FORMAT=FILE adds one in that format")) {}

llvm::Error OutputOptions::settle(const Arguments& arguments) {
  if (!llvm::is_contained(formats_, format_))
    return llvm::createStringError("unknown format '" + format_ + "'; choose one of " +
                                   llvm::join(formats_, ", "));
  std::string onScreen = format_;
  for (const std::string& output : outputs_) {
    const auto [prefix, rest] = llvm::StringRef(output).split('=');
    const bool namesFormat = prefix != output && llvm::is_contained(formats_, prefix);
    if (output == "-") continue;
    if (llvm::Error error = namesFormat ? add(prefix.str(), rest.str(), arguments)
                                        : add(format_, output, arguments))
      return error;
    // A report in a file leaves the screen to people, who would otherwise see a bare failure.
    if (!namesFormat) onScreen = formats_.front();
  }
  destinations_.push_back({onScreen});
  return llvm::Error::success();
}

llvm::Error OutputOptions::add(std::string format, const std::string& file,
                               const Arguments& arguments) {
  const std::string path = program::canonicalPath(file);
  if (isInput(file, arguments)) return llvm::createStringError(wouldOverwrite(file));
  const bool isOccupied = holdsOtherThanReport(file);
  if (isOccupied && !isNamedAsReport(file, /*runsProgram=*/arguments.command.ends_with("confirm")))
    return llvm::createStringError(
        "--output would overwrite '" + file +
        "', which is no report and may be an input; delete it, or name another file");
  if (llvm::any_of(destinations_, [&](auto& other) { return other.file == path; }))
    return llvm::createStringError("--output names '" + file + "' twice; give each its own file");
  std::error_code cause = llvm::sys::fs::create_directories(program::folderOf(path));
  std::unique_ptr<llvm::raw_fd_ostream> stream;
  if (!cause)
    stream = std::make_unique<llvm::raw_fd_ostream>(
        file, cause, isOccupied ? llvm::sys::fs::CD_OpenAlways : llvm::sys::fs::CD_CreateAlways);
  if (cause) return llvm::createStringError(cannotWrite(file, cause));
  destinations_.push_back({std::move(format), path, std::move(stream), isOccupied});
  return llvm::Error::success();
}

int OutputOptions::write(const Report& report, OwnWriter ownWriter) const {
  int exitCode = report.exitCode;
  for (const Destination& destination : destinations_) {
    if (destination.stream && llvm::any_of(report.files, [&](const std::string& file) {
          return llvm::sys::fs::equivalent(file, destination.file);
        })) {
      exitCode = tool::fail(wouldOverwrite(program::displayPath(destination.file)));
      continue;
    }
    if (destination.isOccupied && ::truncate(destination.file.c_str(), 0) != 0) {
      exitCode = tool::fail(cannotWrite(destination.file, llvm::errnoAsErrorCode()));
      continue;
    }
    writeAs(destination.format, report, ownWriter,
            destination.stream ? *destination.stream : llvm::outs());
    exitCode = finish(destination, exitCode);
  }
  return exitCode;
}

int OutputOptions::fail(std::string command, llvm::Error error) const {
  const std::string cause = llvm::toString(std::move(error));
  const Report report{
      .command = std::move(command), .gaps = {{{}, cause, true}}, .exitCode = exitFailed};
  const auto inWords = [](std::string_view, llvm::raw_ostream& out) {
    out << "leakproof: error: the job could not be done; standard error gives the cause\n";
  };
  for (const Destination& destination : destinations_) {
    if (!destination.stream || destination.isOccupied) continue;
    writeAs(destination.format, report, inWords, *destination.stream);
    finish(destination, exitFailed);
  }
  return tool::fail(cause);
}

int OutputOptions::finish(const Destination& destination, int exitCode) const {
  if (!destination.stream) {
    llvm::outs().flush();
    return exitCode;
  }
  destination.stream->flush();
  const std::error_code cause = destination.stream->error();
  destination.stream->clear_error();
  return cause ? tool::fail(cannotWrite(destination.file, cause)) : exitCode;
}

} // namespace leakproof::tool::output
