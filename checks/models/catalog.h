// What is known of libraries: which headers are theirs, what their classes hold, what calls do.
#pragma once

#include "checks/ir/ir.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leakproof::models {

struct Library {
  std::string name;
  std::vector<std::string> namespaces;
  /// A header is the library's when its path contains one of these.
  std::vector<std::string> headers;
  /// False for an ML library that is recognised and not understood.
  bool modelled = true;
};

/// A size that a class fixes: a number, or the template argument that gives it.
struct Extent {
  int value = -1;
  int templateArgument = -1;
};

/// C++ with which the probes of `confirm` reach the cells of a class. See docs/probes.md.
struct CellAccess {
  std::string rows, columns, read, write;
};

struct ClassModel {
  ir::TypeKind kind = ir::TypeKind::Opaque;
  std::string tag;
  /// The template argument that names what it holds.
  int element = -1;
  Extent rows;
  Extent columns;
  /// Odd where each row is kept together in memory.
  Extent rowMajor;
  /// The template argument that names a class whose sizes and order it shares.
  int like = -1;
};

enum class Form : std::uint8_t { Function, Method, Constructor, Field };

struct Parameter {
  std::string name;
  /// Kinds or tags, of which the argument's type must have one. Empty takes anything.
  std::vector<std::string> accepts;
  /// The value of an argument that the call leaves out.
  std::optional<double> fallback;
};

/// What one library call does, as an IR function whose first variables are `this`, for all but free
/// functions, and the parameters.
struct CallModel {
  std::size_t library = 0;
  Form form = Form::Function;
  /// Classes or tags, of which the object must be one. Empty takes any class of the library.
  std::vector<std::string> owners;
  std::vector<Parameter> parameters;
  /// Arguments past the parameters are accepted.
  bool variadic = false;
  ir::Function function;
  /// For a call that keeps its predictions to itself: C++ that gives them, and their truths.
  std::string probeTruth, probePredicted;
};

/// A call as it stands in the source.
struct CallSite {
  std::size_t library = 0;
  Form form = Form::Function;
  /// Unqualified. For a constructor, the class.
  std::string_view name;
  /// The object's class, its bases and its tag; for a function, the scope that declares it.
  std::vector<std::string> owners;
  /// The written arguments, without the object.
  std::vector<const ir::Type*> arguments;
};

class Catalog {
public:
  /// Whether the file belongs to a library, modelled or only recognised. Such files are not
  /// lowered.
  bool isLibraryHeader(std::string_view path) const { return libraryOfHeader(path).has_value(); }

  /// Changes whenever any model does. For cache keys.
  const std::string& fingerprint() const { return fingerprint_; }

  std::optional<std::size_t> libraryOfHeader(std::string_view path) const;
  std::optional<std::size_t> libraryOfNamespace(std::string_view name) const;
  const Library& library(std::size_t index) const { return libraries_[index]; }
  const ClassModel* findClass(std::size_t library, std::string_view name) const;
  /// The first model that fits.
  std::optional<std::uint32_t> findCall(const CallSite& site) const;
  const CallModel& call(std::uint32_t index) const { return calls_[index]; }
  const std::vector<CellAccess>& cellAccesses() const { return cellAccesses_; }

  /// A library that is named again grows, so that users can add to a built-in one.
  std::size_t addLibrary(const Library& library);
  void addClass(std::size_t library, const std::string& name, const ClassModel& model);
  void addCall(const std::vector<std::string>& names, CallModel model);
  void addCellAccess(CellAccess access) { cellAccesses_.push_back(std::move(access)); }
  void setFingerprint(std::string fingerprint) { fingerprint_ = std::move(fingerprint); }

private:
  template <class Archive>
  friend void serialize(Archive& archive, Catalog& whole);

  std::vector<Library> libraries_;
  std::map<std::pair<std::size_t, std::string>, ClassModel> classes_;
  std::vector<CallModel> calls_;
  std::map<std::string, std::vector<std::uint32_t>, std::less<>> callsByName_;
  std::vector<CellAccess> cellAccesses_;
  std::string fingerprint_;
};

/// The word for a kind in model files, such as "sequence".
std::string_view wordFor(ir::TypeKind kind);
std::optional<ir::TypeKind> kindNamed(std::string_view word);

} // namespace leakproof::models
