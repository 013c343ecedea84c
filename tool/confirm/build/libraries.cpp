#include "tool/confirm/build/libraries.h"

#include "tool/confirm/run/tree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace leakproof::sandbox {
namespace {

struct Implication {
  const char* header;
  /// Separated by spaces; \1 is the pattern's group.
  const char* flags;
};

constexpr Implication implications[] = {
    {"armadillo", "-larmadillo"},
    {"opencv2/([a-z0-9]+)\\.hpp", "-lopencv_\\1"},
    {"dlib/algs\\.h", "-ldlib -llapack -lblas"},
    {"c10/macros/Macros\\.h", "-ltorch -ltorch_cpu -lc10"},
    {"xgboost/c_api\\.h", "-lxgboost"},
    {"LightGBM/c_api\\.h", "-l_lightgbm"},
    {"svm\\.h", "-lsvm"},
    {"linear\\.h", "-llinear"},
    {"fmt/core\\.h", "-lfmt"},
    {"fmt/base\\.h", "-lfmt"},
    {"boost/(program_options|filesystem|serialization|thread)/[a-z_]+\\.hpp", "-lboost_\\1"},
    {"cblas\\.h", "-lblas"},
    {"lapacke\\.h", "-llapacke"},
    {"gsl/gsl_types\\.h", "-lgsl -lgslcblas"},
    {"zlib\\.h", "-lz"},
    {"sqlite3\\.h", "-lsqlite3"},
    {"tbb/[a-z_]+\\.h", "-ltbb"},
    {"omp\\.h", "-fopenmp"},
    {"pthread\\.h", "-pthread"},
};

/// A library under a prefix of its own, such as /opt/x/include, is in that prefix's lib folder.
std::string folderWith(const std::string& flag, const std::string& header) {
  const std::size_t include = header.find("/include/");
  if (include == header.npos || !flag.starts_with("-l")) return {};
  const std::string folder = header.substr(0, include) + "/lib";
  const std::string stem = folder + "/lib" + flag.substr(2);
  return fs::exists(stem + ".so") || fs::exists(stem + ".a") ? folder : "";
}

} // namespace

std::vector<std::string> impliedLibraries(const std::vector<std::string>& headers) {
  std::vector<std::string> flags;
  const auto add = [&](const std::string& flag) {
    if (!llvm::is_contained(flags, flag)) flags.push_back(flag);
  };
  for (const Implication& implication : implications) {
    const llvm::Regex pattern(std::string("^.*/") + implication.header + "$");
    for (const std::string& header : headers) {
      if (!pattern.match(header)) continue;
      const std::string implied = pattern.sub(implication.flags, header);
      for (const llvm::StringRef flag : llvm::split(implied, ' ')) {
        if (const std::string folder = folderWith(flag.str(), header); !folder.empty()) {
          add("-L" + folder);
          // -Wl, splits its value at commas.
          if (folder.find(',') == folder.npos) add("-Wl,-rpath," + folder);
        }
        add(flag.str());
      }
    }
  }
  return flags;
}

} // namespace leakproof::sandbox
