#include "interpose/library.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/loss.h"

#if defined(__x86_64__)
enum { JUMP_SLOT = R_X86_64_JUMP_SLOT, GLOBAL_DATA = R_X86_64_GLOB_DAT };
#elif defined(__aarch64__)
enum { JUMP_SLOT = R_AARCH64_JUMP_SLOT, GLOBAL_DATA = R_AARCH64_GLOB_DAT };
#else
#error \
    "The native hooks support x86-64 and AArch64. Build with -P'!linux' for the Java layer alone."
#endif

enum { HIDDEN_VERSION = 0x8000, MAX_WATCHED = 512 };

// The latest slots that were patched before lazy binding had resolved them. Lazy binding takes no
// lock, so a thread that was in the middle of it then writes over the patch.
static struct {
  unsigned long long unloads;  // the loader's count; after another, a slot may be unmapped
  size_t count;
  struct {
    void **slot, *target;
  } patches[MAX_WATCHED];
} watched;

static const ElfW(Phdr) * segment_at(const struct dl_phdr_info *info, unsigned type, uintptr_t at) {
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    if (segment->p_type == type && at - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
      return segment;
    }
  }
  return NULL;
}

static uintptr_t entry(const gs_library *library, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *dynamic = library->dynamic; dynamic->d_tag != DT_NULL; dynamic++) {
    if (dynamic->d_tag == tag) return dynamic->d_un.d_val;
  }
  return 0;
}

// glibc turns these offsets into addresses in place, except where the section is read-only.
static const void *table(const gs_library *library, ElfW(Sxword) tag) {
  uintptr_t value = entry(library, tag), base = library->info->dlpi_addr;
  return (const void *)(value && value < base ? base + value : value);
}

bool gs_library_open(gs_library *library, const struct dl_phdr_info *info) {
  const char *path = info->dlpi_name ? info->dlpi_name : "";
  const char *slash = strrchr(path, '/');
  *library = (gs_library){.path = path, .file = slash ? slash + 1 : path, .info = info};
  for (int i = 0; i < info->dlpi_phnum; i++) {
    if (info->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    library->dynamic = (const void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
  }
  if (!library->dynamic) return false;
  library->symbols = table(library, DT_SYMTAB);
  library->strings = table(library, DT_STRTAB);
  if (!library->symbols || !library->strings) return false;
  library->soname = library->strings + entry(library, DT_SONAME);  // offset 0 is the empty string
  library->gnu_hash = table(library, DT_GNU_HASH);
  library->sysv_hash = table(library, DT_HASH);
  library->versions = table(library, DT_VERSYM);
  library->relocations[0].entries = table(library, DT_JMPREL);
  library->relocations[0].count = entry(library, DT_PLTRELSZ) / sizeof(ElfW(Rela));
  library->relocations[1].entries = table(library, DT_RELA);
  library->relocations[1].count = entry(library, DT_RELASZ) / sizeof(ElfW(Rela));
  return true;
}

static void *definition(const gs_library *library, uint32_t index, const char *name) {
  const ElfW(Sym) *symbol = &library->symbols[index];
  unsigned type = ELF64_ST_TYPE(symbol->st_info);
  if (symbol->st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_OBJECT)) return NULL;
  if (library->versions && library->versions[index] & HIDDEN_VERSION) return NULL;
  if (strcmp(library->strings + symbol->st_name, name)) return NULL;
  return (void *)(library->info->dlpi_addr + symbol->st_value);
}

static void *gnu_lookup(const gs_library *library, const char *name) {
  uint32_t hash = 5381;
  for (const char *c = name; *c; c++) hash = hash * 33 + (uint8_t)*c;
  const uint32_t *header = library->gnu_hash;
  uint32_t bucket_count = header[0], first_hashed = header[1], bloom_words = header[2];
  const uint32_t *buckets = header + 4 + bloom_words * 2, *chains = buckets + bucket_count;
  uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
  if (!index) return NULL;
  for (;; index++) {
    void *found = definition(library, index, name);
    if (found || chains[index - first_hashed] & 1) return found;
  }
}

void *gs_library_symbol(const gs_library *library, const char *name) {
  if (library->gnu_hash) return gnu_lookup(library, name);
  void *found = NULL;
  uint32_t symbol_count = library->sysv_hash ? library->sysv_hash[1] : 0;
  for (uint32_t i = 0; i < symbol_count && !found; i++) found = definition(library, i, name);
  return found;
}

bool gs_library_contains(const gs_library *library, const void *address) {
  return segment_at(library->info, PT_LOAD, (uintptr_t)address);
}

bool gs_library_needs(const gs_library *library, const char *soname) {
  for (const ElfW(Dyn) *dynamic = library->dynamic; dynamic->d_tag != DT_NULL; dynamic++) {
    if (dynamic->d_tag != DT_NEEDED) continue;
    if (!strcmp(library->strings + dynamic->d_un.d_val, soname)) return true;
  }
  return false;
}

static void forget_if_unloaded(const struct dl_phdr_info *info) {
  if (watched.unloads != info->dlpi_subs) watched.count = 0;
  watched.unloads = info->dlpi_subs;
}

static void watch(const gs_library *library, void **slot, void *target) {
  forget_if_unloaded(library->info);
  size_t index = watched.count++ % MAX_WATCHED;
  watched.patches[index].slot = slot;
  watched.patches[index].target = target;
}

bool gs_library_patch_was_lost(const struct dl_phdr_info *info) {
  forget_if_unloaded(info);
  bool lost = false;
  for (size_t i = 0; i < watched.count && i < MAX_WATCHED; i++) {
    void **slot = watched.patches[i].slot;
    if (!slot || __atomic_load_n(slot, __ATOMIC_RELAXED) == watched.patches[i].target) continue;
    watched.patches[i].slot = NULL;
    lost = true;
  }
  return lost;
}

static void store(const gs_library *library, void **slot, void *target) {
  const ElfW(Phdr) *segment = segment_at(library->info, PT_LOAD, (uintptr_t)slot);
  if (!segment || (segment->p_flags & (PF_W | PF_X)) != PF_W) return;
  uintptr_t page_size = sysconf(_SC_PAGESIZE), page = (uintptr_t)slot & -page_size;
  // The loader protects a page only if the RELRO segment reaches its last byte.
  bool read_only = segment_at(library->info, PT_GNU_RELRO, page + page_size - 1);
  if (read_only && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE)) {
    GS_NOTICE_ONCE("cannot hook %s: its import table is sealed, so its calls are not traced",
                   library->path);
    return;
  }
  __atomic_store_n(slot, target, __ATOMIC_RELEASE);
  if (read_only) mprotect((void *)page, page_size, PROT_READ);
}

static void offer(const gs_library *library, const ElfW(Rela) * relocation, gs_redirect *redirect,
                  void *context) {
  unsigned type = ELF64_R_TYPE(relocation->r_info);
  if (type != JUMP_SLOT && type != GLOBAL_DATA) return;
  const ElfW(Sym) *symbol = &library->symbols[ELF64_R_SYM(relocation->r_info)];
  if (symbol->st_shndx != SHN_UNDEF) return;
  uintptr_t base = library->info->dlpi_addr;
  void **slot = (void **)(base + relocation->r_offset);
  void *bound = __atomic_load_n(slot, __ATOMIC_RELAXED);
  if (gs_library_contains(library, bound)) {
    bound = NULL;  // still the lazy binding stub
  } else if (!bound || gs_library_contains(library, (void *)(base + (uintptr_t)bound))) {
    return;  // an absent weak symbol, or a slot that the loader has yet to relocate
  }
  void *target = redirect(library->strings + symbol->st_name, bound, context);
  if (!target || target == bound) return;
  store(library, slot, target);
  if (!bound) watch(library, slot, target);
}

void gs_library_redirect(const gs_library *library, gs_redirect *redirect, void *context) {
  for (int kind = 0; kind < 2; kind++) {
    for (size_t i = 0; i < library->relocations[kind].count; i++) {
      offer(library, &library->relocations[kind].entries[i], redirect, context);
    }
  }
}

typedef struct {
  const char *name;
  void *wrapper;
} patch;

static void *by_name(const char *name, void *bound, void *context) {
  (void)bound;
  const patch *wanted = context;
  return strcmp(name, wanted->name) ? NULL : wanted->wrapper;
}

void gs_library_patch(const gs_library *library, const char *name, void *wrapper) {
  gs_library_redirect(library, by_name, &(patch){name, wrapper});
}
