#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace leakproof::sandbox {

/// The whole file system as seen from under one folder. Some folders are copied. All else, and
/// whatever is too large, is a stand-in: a link to the original, which the warden replaces with a
/// copy before a write. So `../data` can be read, and a large data set costs nothing.
class WorkingCopy {
public:
  struct Contents {
    /// Copied as far as the budget goes, nearest files first.
    std::vector<std::string> copied;
    /// Real folders of stand-ins.
    std::vector<std::string> linked;
    /// Files that take the place of the originals, as in `Program::layer`.
    std::string layer;
    /// The scratch folder that holds the copy, which may itself lie in a copied folder.
    std::string scratch;
    std::size_t entryBudget = 10'000;
    /// Nothing will replace a stand-in, so all of `copied` is copied but for `.git`. It is an error
    /// if that is too much.
    bool isWhole = false;

    bool operator==(const Contents&) const = default;
  };

  /// Makes the copy inside `folder`.
  WorkingCopy(const std::string& folder, Contents contents);

  /// The original /a/b is at `root()`/a/b.
  const std::string& root() const { return root_; }
  const Contents& contents() const { return contents_; }

  /// Takes the copy as it is now for the state that `changes` and `restore` compare with.
  void markClean();
  /// What is new or changed, by its original path, folders before their contents.
  std::vector<std::string> changes() const;
  void restore();

private:
  enum class Kind : std::uint8_t { Folder, File, Link };
  struct Entry {
    Kind kind;
    /// What a file is copied from, or a link points to.
    std::string source;
    std::string stamp;
  };

  void planFolders(const std::string& path);
  void planLayer();
  void planCopies();
  void planStandIns();
  void create(const std::string& path, Entry& entry);

  std::string root_;
  Contents contents_;
  /// By original path, so that a folder comes before its contents.
  std::map<std::string, Entry> entries_;
  std::set<std::string> listed_;
};

} // namespace leakproof::sandbox
