// Knows the blocks that the program's own code allocates, so that a probe can follow a raw pointer
// exactly as far as it is valid. The linker's --wrap leads the calls here.
#include "runtime/probe/for_c.h"
#include "runtime/probe/probes.h"

#include <cstring>
#include <map>
#include <pthread.h>

namespace leakproof_probe {
namespace {

/// Null unless the trial asks for it. The sizes, by where each block starts.
std::map<const char*, Size>* blocks = nullptr;
pthread_mutex_t blocksLock = PTHREAD_MUTEX_INITIALIZER;

/// The map's own allocations come here too.
template <class Work>
void withBlocks(Work work) {
  static thread_local bool isInside = false;
  if (!blocks || isInside) return;
  isInside = true;
  pthread_mutex_lock(&blocksLock);
  work();
  pthread_mutex_unlock(&blocksLock);
  isInside = false;
}

/// What the program never sets is zero, and not what an earlier block left there.
void* allocated(void* block, Size size, Size kept = 0) {
  if (block)
    withBlocks([&] {
      if (size > kept) std::memset(static_cast<char*>(block) + kept, 0, size - kept);
      (*blocks)[static_cast<const char*>(block)] = size;
    });
  return block;
}

void* released(void* block) {
  withBlocks([&] { blocks->erase(static_cast<const char*>(block)); });
  return block;
}

__attribute__((constructor(102))) void watchHeap() {
  if (isWanted(HeapProbe)) blocks = new std::map<const char*, Size>;
}

} // namespace

void* realMalloc(Size) asm("__real_malloc");
void* realCalloc(Size, Size) asm("__real_calloc");
void* realRealloc(void*, Size) asm("__real_realloc");
void realFree(void*) asm("__real_free");
void* realNew(Size) asm("__real__Znwm");
void* realNewArray(Size) asm("__real__Znam");
void realDelete(void*) asm("__real__ZdlPv");
void realDeleteArray(void*) asm("__real__ZdaPv");
void realDeleteSized(void*, Size) asm("__real__ZdlPvm");
void realDeleteArraySized(void*, Size) asm("__real__ZdaPvm");

void* ownMalloc(Size) asm("__wrap_malloc");
void* ownCalloc(Size, Size) asm("__wrap_calloc");
void* ownRealloc(void*, Size) asm("__wrap_realloc");
void ownFree(void*) asm("__wrap_free");
void* ownNew(Size) asm("__wrap__Znwm");
void* ownNewArray(Size) asm("__wrap__Znam");
void ownDelete(void*) asm("__wrap__ZdlPv");
void ownDeleteArray(void*) asm("__wrap__ZdaPv");
void ownDeleteSized(void*, Size) asm("__wrap__ZdlPvm");
void ownDeleteArraySized(void*, Size) asm("__wrap__ZdaPvm");

void* ownMalloc(Size size) { return allocated(realMalloc(size), size); }
void* ownCalloc(Size count, Size size) {
  return allocated(realCalloc(count, size), count * size, count * size);
}

void* ownRealloc(void* block, Size size) {
  const Size known = leakproof_probe_room(block), kept = block && known == 0 ? size : known;
  return allocated(realRealloc(released(block), size), size, kept);
}

void ownFree(void* block) { realFree(released(block)); }
void* ownNew(Size size) { return allocated(realNew(size), size); }
void* ownNewArray(Size size) { return allocated(realNewArray(size), size); }
void ownDelete(void* block) { realDelete(released(block)); }
void ownDeleteArray(void* block) { realDeleteArray(released(block)); }
void ownDeleteSized(void* block, Size size) { realDeleteSized(released(block), size); }
void ownDeleteArraySized(void* block, Size size) { realDeleteArraySized(released(block), size); }

} // namespace leakproof_probe

unsigned long leakproof_probe_room(const void* address) { // NOLINT(readability-identifier-naming)
  using leakproof_probe::blocks;
  unsigned long room = 0;
  leakproof_probe::withBlocks([&] {
    const char* at = static_cast<const char*>(address);
    auto block = blocks->upper_bound(at);
    if (block == blocks->begin()) return;
    --block;
    if (at < block->first + block->second) room = block->first + block->second - at;
  });
  return room;
}
