#include "tool/confirm/run/relocate.h"
#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"
#include "tool/confirm/run/view.h"
#include "tool/confirm/run/working_copy.h"

#include <algorithm>
#include <mutex>

namespace leakproof::sandbox {
namespace {

class CopiedViews : public Views {
public:
  CopiedViews(std::string workingFolder, std::string scratch, bool areWhole)
      : workingFolder_(std::move(workingFolder)), scratch_(std::move(scratch)),
        areWhole_(areWhole) {}

  void enter(const Program& program, const Job& job, Launch& launch) override {
    const bool isTrial = job.directory.empty();
    WorkingCopy::Contents contents{
        .linked = {"/"}, .layer = program.layer, .scratch = scratch_, .isWhole = areWhole_};
    if (!home_.empty()) contents.linked.push_back(home_);
    if (isTrial) {
      contents.copied = {workingFolder_};
      contents.linked.insert(contents.linked.end(), program.folders.begin(), program.folders.end());
    }
    std::map<std::string, const std::string*> replaced;
    for (const auto& [path, text] : job.files)
      replaced[path] = replaced[fs::weakly_canonical(path)] = &text;
    // Under a folder's stand-in lie the user's own files.
    for (const auto& [path, text] : replaced)
      contents.linked.push_back(fs::path(path).parent_path());
    const std::shared_ptr<Slot> slot = take(contents);
    const std::string& root = slot->copy.root();

    Orders& orders = launch.orders;
    for (const auto& [path, text] : replaced) {
      fs::remove(root + path);
      writeFile(root + path, *text);
      for (std::string& word : orders.command) word = replacePaths(word, path, root + path);
    }
    if (isTrial) orders.directory.insert(0, root);
    // An absolute path in the command would lead to the user's own, uninstrumented build.
    for (std::size_t index = 0; isTrial && index < program.command.size(); ++index)
      for (const std::string& folder : program.folders)
        orders.command[index] = relocate(orders.command[index], folder, root);
    orders.measured = {root, slot->temporary};
    orders.writable = job.outputFolders;
    orders.writable.insert(orders.writable.end(), {root, slot->temporary});

    launch.environment["TMPDIR"] = slot->temporary;
    for (const char* name :
         {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
      if (const std::string folder = folderNamedBy(name); !folder.empty())
        launch.environment[name] = root + folder;
    launch.release = [this, slot, isChanged = !replaced.empty()](bool wrote) {
      slot->dirty = wrote || isChanged;
      const std::lock_guard lock(mutex_);
      idle_.push_back(slot);
    };
  }

private:
  struct Slot {
    Slot(const std::string& folder, const WorkingCopy::Contents& contents)
        : copy(folder, contents), temporary(folder + "/tmp") {}
    WorkingCopy copy;
    std::string temporary;
    bool dirty = false;
  };

  std::shared_ptr<Slot> take(const WorkingCopy::Contents& contents) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        idle_, [&](const auto& slot) { return slot->copy.contents() == contents; });
    std::shared_ptr<Slot> slot;
    if (found == idle_.end()) {
      const std::string folder = scratch_ + "/view-" + std::to_string(++slots_);
      lock.unlock();
      slot = std::make_shared<Slot>(folder, contents);
    } else {
      slot = *found;
      idle_.erase(found);
      lock.unlock();
    }
    if (slot->dirty) {
      slot->copy.restore();
      removeTree(slot->temporary);
    }
    fs::create_directory(slot->temporary);
    return slot;
  }

  const std::string workingFolder_;
  const std::string scratch_;
  const bool areWhole_;
  const std::string home_ = folderNamedBy("HOME");
  std::mutex mutex_;
  std::vector<std::shared_ptr<Slot>> idle_;
  unsigned slots_ = 0;
};

} // namespace

std::unique_ptr<Views> copiedViews(const std::string& workingFolder, const std::string& scratch,
                                   bool areWhole) {
  return std::make_unique<CopiedViews>(workingFolder, scratch, areWhole);
}

std::string folderNamedBy(const char* name) {
  std::error_code error;
  const fs::path path = fs::canonical(variable(name), error);
  return fs::is_directory(path, error) ? path : "";
}

} // namespace leakproof::sandbox
