#include "tool/confirm/build/trace.h"

#include "tool/confirm/build/protocol.h"
#include "tool/confirm/run/fields.h"
#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"

namespace leakproof::sandbox {

Trace readTrace(const std::string& file, const std::string& buildFolder) {
  const std::vector<std::string> kernel = {"/proc", "/sys", "/dev"};
  const std::string bytes = readFile(file);
  Trace trace;
  for (FieldReader reader(bytes); !reader.atEnd();) {
    const auto event = static_cast<Event>(reader.field()[0]);
    std::vector<std::string> details = reader.list();
    switch (event) {
    case Event::Read:
    case Event::Stat:
      for (const std::string& name : details) {
        const std::string path(after(copyMarker, name));
        if (isWithin(path, buildFolder) ||
            (isWithinAny(path, kernel) && !isWithin(path, "/dev/shm")))
          continue;
        Use& use = trace.inputs.try_emplace(path, Use::Status).first->second;
        if (event == Event::Read) use = Use::Content;
      }
      break;
    case Event::Substituted: trace.substituted.insert(details.begin(), details.end()); break;
    case Event::Compiled:
      for (std::string& detail : details) detail = withOriginalPaths(detail, buildFolder);
      trace.compilerRuns.push_back({details.at(0), {details.begin() + 1, details.end()}});
      break;
    case Event::Failed: ++trace.compilerFailures; break;
    }
  }
  return trace;
}

std::string withOriginalPaths(std::string text, const std::string& buildFolder) {
  const std::string root = buildFolder + std::string(copyMarker);
  for (std::size_t at = 0; (at = text.find(root, at)) != text.npos;) text.erase(at, root.size());
  return text;
}

} // namespace leakproof::sandbox
