#include "simulation/row-transfer.h"

static const char text[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".entry transfer(.param .u64 to, .param .u64 from, .param .u64 width,\n"
    "    .param .u64 to_pitch, .param .u64 from_pitch, .param .u64 value) {\n"
    "    .reg .pred %p;\n"
    "    .reg .b32 %column;\n"
    "    .reg .b64 %x, %y, %a, %b, %byte;\n"
    "    mad.lo.u32 %column, %ctaid.x, %ntid.x, %tid.x;\n"
    "    cvt.u64.u32 %x, %column;\n"
    "    cvt.u64.u32 %y, %ctaid.y;\n"
    "    ld.param.u64 %a, [width];\n"
    "    setp.ge.u64 %p, %x, %a;\n"
    "    @%p ret;\n"
    "    ld.param.u64 %byte, [value];\n"
    "    ld.param.u64 %a, [from];\n"
    "    ld.param.u64 %b, [from_pitch];\n"
    "    setp.ne.u64 %p, %a, 0;\n"
    "    mad.lo.u64 %a, %y, %b, %a;\n"
    "    add.u64 %a, %a, %x;\n"
    "    @%p ld.u8 %byte, [%a];\n"
    "    ld.param.u64 %a, [to];\n"
    "    ld.param.u64 %b, [to_pitch];\n"
    "    mad.lo.u64 %a, %y, %b, %a;\n"
    "    add.u64 %a, %a, %x;\n"
    "    st.u8 [%a], %byte;\n"
    "}\n";

typedef struct {
    KernelCode *code;
    SiteTable *sites;
} TransferKernel;

struct RowTransfers {
    GArray *kernels;
};

static void kernel_clear(gpointer pointer)
{
    TransferKernel *kernel = pointer;
    site_table_free(kernel->sites);
    code_free(kernel->code);
}

RowTransfers *row_transfers_new(void)
{
    RowTransfers *transfers = g_new(RowTransfers, 1);
    transfers->kernels = g_array_new(FALSE, FALSE, sizeof(TransferKernel));
    g_array_set_clear_func(transfers->kernels, kernel_clear);
    return transfers;
}

void row_transfers_free(RowTransfers *transfers)
{
    g_array_unref(transfers->kernels);
    g_free(transfers);
}

static TransferKernel find_kernel(RowTransfers *transfers, Place place)
{
    for (guint i = 0; i < transfers->kernels->len; i++)
        if (same_line(g_array_index(transfers->kernels, TransferKernel, i).code->place, place))
            return g_array_index(transfers->kernels, TransferKernel, i);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtxModule) module = ptx_module_parse(text, "", &error);
    KernelCode *code = code_link(module, "transfer", LINK_TIDY, NULL, &error);
    g_assert_no_error(error);
    code->place = place;
    for (guint i = 0; i < code->instructions->len; i++)
        code_instruction(code, i)->place = place;
    TransferKernel kernel = {code, site_table_new(code)};
    g_array_append_val(transfers->kernels, kernel);
    return kernel;
}

const KernelCode *row_transfers_code(RowTransfers *transfers, Place place)
{
    return find_kernel(transfers, place).code;
}

const SiteTable *row_transfers_sites(RowTransfers *transfers, Place place)
{
    return find_kernel(transfers, place).sites;
}
