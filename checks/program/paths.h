// Paths as strings. A file is identified by its canonical path.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace leakproof::program {

/// Empty when the variable is not set.
std::string_view environment(const char* name);

/// `path` as seen from `folder`. An absolute path is returned as it is.
std::string joinPath(std::string_view folder, std::string_view path);

/// Absolute, with links and dots resolved as far as the path exists.
std::string canonicalPath(std::string_view path);

/// Relative to the working folder when the file lies inside it.
std::string displayPath(std::string_view path);

std::string folderOf(std::string_view path);
std::string nameOf(std::string_view path);
std::string lowerCase(std::string_view text);
bool isInside(std::string_view path, std::string_view folder);
bool isFile(std::string_view path);
bool isFolder(std::string_view path);

/// `folder` and each folder above it, nearest first.
std::vector<std::string> foldersUpFrom(std::string_view folder);

/// The names in a folder, sorted. Empty when it cannot be read.
std::vector<std::string> namesIn(std::string_view folder);

/// How far apart two files are. A step up from `from` counts for more than any number down.
std::size_t distanceBetween(std::string_view from, std::string_view to);

/// Only libraries name headers without an extension, such as Eigen/Dense and armadillo.
bool hasNoExtension(std::string_view path);
bool isSourceName(std::string_view path);
bool isCudaName(std::string_view path);
bool isHeaderName(std::string_view path);

} // namespace leakproof::program
