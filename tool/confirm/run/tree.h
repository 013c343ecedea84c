// Paths and folder trees, for the sandbox and its helper programs alike. No LLVM here.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace leakproof::sandbox {

namespace fs = std::filesystem;

/// The name of a working copy's top folder, under which /a/b appears as a/b.
inline constexpr std::string_view copyMarker = "/leakproof-root";

/// Whether `path` is `folder` or lies below it. Both are absolute and normal.
bool isWithin(std::string_view path, std::string_view folder);
bool isWithinAny(std::string_view path, const std::vector<std::string>& folders);

/// Whether `path` can stand unquoted in a shell command, a makefile or LD_PRELOAD.
bool isPlain(std::string_view path);
bool isPlain(char character);

/// What follows the first folder called `marker`, or all of `path` if there is none.
std::string_view after(std::string_view marker, std::string_view path);

/// Whether `path` is a link that a working copy holds in place of the original.
bool isStandIn(const std::string& path);

/// The paths in `folder`, sorted; at most `limit`, and none if it cannot be read.
std::vector<std::string> childrenOf(const std::string& folder, std::size_t limit = SIZE_MAX);

/// Visits all that lies below `folder`, following no link, and entering a folder if `visit`
/// returns true.
void walk(const std::string& folder,
          const std::function<bool(const std::string&, const struct stat&)>& visit);

std::uint64_t sizeOnDisk(const struct stat& status);
/// The bytes on disk below `folder`.
std::uint64_t sizeOfTree(const std::string& folder);

/// Copies a file with its mode and time stamp. Throws `fs::filesystem_error`.
void copyFile(const std::string& from, const std::string& to);

/// Removes `path`, even if a program has taken the permissions off its folders.
void removeTree(const std::string& path);

/// Changes whenever the file does, even if its size and time stamp are kept.
std::string stampOf(const struct stat& status);

} // namespace leakproof::sandbox
