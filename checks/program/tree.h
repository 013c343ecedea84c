// The user's source files, listed and outlined only when something asks for them.
#pragma once

#include "checks/program/outline.h"
#include "checks/program/workers.h"

#include <map>
#include <string>
#include <vector>

namespace leakproof::models {
class Catalog;
}

namespace leakproof::program {

/// Whether it is a folder such as /tmp or the user's home, whose subfolders are unrelated.
bool holdsManyProjects(const std::string& folder);

/// The top of the project that holds `folder`: its repository, or else the highest folder that the
/// layout or the working folder suggests.
std::string rootAbove(const std::string& folder);

struct Listing {
  /// Sorted and canonical.
  std::vector<std::string> files;
  /// False when the folder holds more than `listingLimit` entries.
  bool complete = true;
  /// The folders that could not be opened.
  std::vector<std::string> closed;
};

inline constexpr std::size_t listingLimit = 200'000;

/// The sources and headers under `folder`, apart from hidden folders and CMake's build folders.
Listing listFiles(const std::string& folder);

/// Whether a folder between `folder` and `file` is named as one that holds other people's code.
bool isVendored(const std::string& file, const std::string& folder);

/// Safe to use from several threads.
class Tree {
public:
  /// `otherFiles` belong to the project wherever they lie.
  Tree(std::string root, std::vector<std::string> otherFiles, const models::Catalog& catalog,
       unsigned jobs);

  const std::string& root() const { return root_; }
  /// Whether the file belongs to a library of the catalog, such as a copy of Eigen.
  bool isLibrary(const std::string& file) const;
  const Outline& outline(const std::string& file);

  /// The files of any kind with this name, ignoring case.
  std::vector<std::string> filesNamed(const std::string& name);

  /// The sources that seem to define `name`, themselves or in a file that they include for that.
  std::vector<std::string> sourcesDefining(const std::string& name);

  /// The files that seem to include one with this file's name.
  std::vector<std::string> includersOf(const std::string& file);

  /// The sources that may reach any of `files` through includes and calls. It errs towards more.
  std::vector<std::string> sourcesReaching(const std::vector<std::string>& files);

private:
  using Index = std::multimap<std::string, std::string>;
  struct Code {
    std::map<std::string, const Outline*> files;
    Index definers;
    Index includers;
  };

  const Index& names();
  const Code& code();

  std::string root_;
  std::vector<std::string> otherFiles_;
  const models::Catalog& catalog_;
  unsigned jobs_;
  Memo<std::string, Outline> outlines_;
  Memo<int, Index> names_;
  Memo<int, Code> code_;
};

} // namespace leakproof::program
