#include "runtime/cpu/code/code_image.h"

#include "runtime/support/architecture.h"

#include <algorithm>
#include <cstring>
#include <span>

#include <dlfcn.h>
#include <elf.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>

namespace lanewise {
namespace {

class SharedObject {
public:
  explicit SharedObject(const Bytes &code)
      : code_(code), header_(table<Elf64_Ehdr>(0, 1)[0]),
        sections_(table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum)) {}

  uint64_t imageBytes() const {
    uint64_t end = 0;
    for (const Elf64_Phdr &segment : segments())
      end = std::max(end, segment.p_vaddr + segment.p_memsz);
    return end;
  }

  /// Returns the entry point, or null.
  std::byte *place(std::byte *image) const {
    for (const Elf64_Phdr &segment : segments())
      if (segment.p_type == PT_LOAD)
        std::memcpy(image + segment.p_vaddr, &code_[segment.p_offset], segment.p_filesz);
    std::byte *entry = nullptr;
    for (const Elf64_Shdr &section : sections_) {
      if (section.sh_type == SHT_RELA && !relocate(section, image))
        return nullptr;
      if (section.sh_type == SHT_DYNSYM)
        for (const Elf64_Sym &symbol : contents<Elf64_Sym>(section))
          if (std::strcmp(nameOf(symbol, section), kEntrySymbol) == 0)
            entry = image + symbol.st_value;
    }
    return entry;
  }

private:
  template <typename T> std::span<const T> table(uint64_t offset, uint64_t count) const {
    return {reinterpret_cast<const T *>(&code_[offset]), count};
  }
  template <typename T> std::span<const T> contents(const Elf64_Shdr &section) const {
    return table<T>(section.sh_offset, section.sh_size / sizeof(T));
  }
  std::span<const Elf64_Phdr> segments() const {
    return table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum);
  }
  const char *nameOf(const Elf64_Sym &symbol, const Elf64_Shdr &symbols) const {
    return &contents<char>(sections_[symbols.sh_link])[symbol.st_name];
  }

  static std::byte *fromCLibrary(const char *name) {
    static void *const maths = dlopen(LIBM_SO, RTLD_NOW | RTLD_LOCAL);
    return static_cast<std::byte *>(dlsym(maths, name));
  }

  bool relocate(const Elf64_Shdr &section, std::byte *image) const {
    const Elf64_Shdr &symbols = sections_[section.sh_link];
    for (const Elf64_Rela &relocation : contents<Elf64_Rela>(section)) {
      const RelocationBase base = relocationBase(ELF64_R_TYPE(relocation.r_info));
      const Elf64_Sym &symbol = contents<Elf64_Sym>(symbols)[ELF64_R_SYM(relocation.r_info)];
      std::byte *target = base == RelocationBase::Image ? image : nullptr;
      if (base == RelocationBase::Symbol && symbol.st_shndx == SHN_UNDEF)
        target = fromCLibrary(nameOf(symbol, symbols));
      if (!target)
        return false;
      target += relocation.r_addend;
      std::memcpy(image + relocation.r_offset, static_cast<void *>(&target), sizeof target);
    }
    return true;
  }

  const Bytes &code_;
  const Elf64_Ehdr &header_;
  std::span<const Elf64_Shdr> sections_;
};

} // namespace

CodeImage::CodeImage(const Bytes &code) {
  const SharedObject object(code);
  bytes_ = object.imageBytes();
  void *start = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return;
  start_ = static_cast<std::byte *>(start);
  std::byte *entry = object.place(start_);
  __builtin___clear_cache(static_cast<char *>(start), static_cast<char *>(start) + bytes_);
  // A program's variables lie elsewhere, so nothing here is ever written.
  if (mprotect(start_, bytes_, PROT_READ | PROT_EXEC) == 0)
    entry_ = reinterpret_cast<KernelEntry>(entry);
}

CodeImage::~CodeImage() {
  if (start_)
    munmap(start_, bytes_);
}

} // namespace lanewise
