/* A CUBIN is an ELF file. The section .nv.shared.KERNEL is as large as the kernel's shared memory.
 * .nv.info and .nv.info.KERNEL are lists of attributes: a byte for the format, a byte for the
 * attribute, and 16 bits that are its value or else the length of what follows. */
#include "compile/cubin.h"

#include <gelf.h>
#include <string.h>

#include "compile/machine-code.h"

enum { FORMAT_SIZED = 4, HEAD_BYTES = 4 };
enum { ATTRIBUTE_STACK_BYTES = 0x12, ATTRIBUTE_REGISTERS = 0x2f, ATTRIBUTE_BARRIERS = 0x4c };

/* CUDA 12 keeps the number of barriers in the flags of the section .text.KERNEL instead. */
enum { BARRIERS_FLAG_SHIFT = 20, BARRIERS_FLAG_MASK = 0x1f };

/* From this architecture on, the section includes the shared memory that the driver keeps. */
enum { FIRST_TO_INCLUDE_RESERVE = 90, RESERVED_BYTES = 1024 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static Elf_Scn *find_section(Elf *elf, const char *prefix, const char *rest, GElf_Shdr *header)
{
    g_autofree char *wanted = g_strconcat(prefix, rest, NULL);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
        if (gelf_getshdr(section, header) != NULL &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), wanted) == 0)
            return section;
    return NULL;
}

/* 0 when there is none. */
static guint32 find_symbol(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Data *table = elf_getdata(find_section(elf, ".symtab", "", &header), NULL);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(table, i, &symbol) != NULL; i++)
        if (g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), name) == 0)
            return (guint32)i;
    return 0;
}

/* In the list of the whole file, an attribute is two words: a function's symbol, and the value. */
static guint32 find_attribute(Elf_Scn *section, guint8 attribute, guint32 symbol)
{
    const Elf_Data *list = elf_rawdata(section, NULL);
    for (gsize at = 0; list != NULL && at + HEAD_BYTES <= list->d_size;) {
        const guint8 *head = (const guint8 *)list->d_buf + at;
        guint32 value = head[2] | (guint32)head[3] << 8, words[2];
        at += HEAD_BYTES + (head[0] == FORMAT_SIZED ? value : 0);
        if (head[1] != attribute || at > list->d_size)
            continue;
        if (head[0] != FORMAT_SIZED)
            return value;
        if (value == sizeof words && *(guint32 *)memcpy(words, head + HEAD_BYTES, value) == symbol)
            return words[1];
    }
    return 0;
}

gboolean cubin_resources(GBytes *cubin, int architecture, const char *symbol, Resources *resources,
                         GError **error)
{
    gsize bytes = g_bytes_get_size(cubin);
    g_autofree char *image = g_memdup2(g_bytes_get_data(cubin, NULL), bytes);
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory(image, bytes);
    GElf_Shdr header;
    guint32 index = find_symbol(elf, symbol);
    Elf_Scn *of_file = find_section(elf, ".nv.info", "", &header),
            *own = find_section(elf, ".nv.info.", symbol, &header);
    *resources = (Resources){.registers = find_attribute(of_file, ATTRIBUTE_REGISTERS, index),
                             .local_bytes = find_attribute(of_file, ATTRIBUTE_STACK_BYTES, index),
                             .barriers = find_attribute(own, ATTRIBUTE_BARRIERS, index)};
    if (resources->barriers == 0 && find_section(elf, ".text.", symbol, &header) != NULL)
        resources->barriers = header.sh_flags >> BARRIERS_FLAG_SHIFT & BARRIERS_FLAG_MASK;
    /* All bits are set when recursion makes the stack size unknown. */
    if (resources->local_bytes == G_MAXUINT32)
        resources->local_bytes = 0;
    if (find_section(elf, ".nv.shared.", symbol, &header) != NULL)
        resources->shared_bytes = (guint32)header.sh_size;
    if (architecture >= FIRST_TO_INCLUDE_RESERVE && resources->shared_bytes >= RESERVED_BYTES)
        resources->shared_bytes -= RESERVED_BYTES;
    return resources->registers > 0 ||
           fail(error, ERROR_UNSUPPORTED,
                "the assembler's output does not say how many registers this kernel has");
}

MachineCode cubin_machine_code(GBytes *cubin, int architecture, const char *symbol)
{
    g_autofree char *image = g_memdup2(g_bytes_get_data(cubin, NULL), g_bytes_get_size(cubin));
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory(image, g_bytes_get_size(cubin));
    const Elf_Data *text = elf_rawdata(find_section(elf, ".text.", symbol, &(GElf_Shdr){0}), NULL);
    return text != NULL ? machine_code_study(text->d_buf, text->d_size, architecture)
                        : (MachineCode){0};
}
