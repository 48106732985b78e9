/* These handlers do much that is not safe in a handler. But the signals are the faulting thread's
 * own, raised in the learner's code or in a function such as memcpy that it called. */
#include "runtime/host/signals.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/core/queue.h"
#include "runtime/core/site.h"
#include "runtime/host/process.h"

enum { HANDLER_STACK_BYTES = 8 << 20, NEAR_STACK_BYTES = 1 << 30, SECONDS_TO_REPORT = 20 };

#ifdef __x86_64__

static guint64 register_value(const ucontext_t *context, guint number)
{
    static const int registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    return (guint64)context->uc_mcontext.gregs[registers[number]];
}

/* The address in the ModRM operand of the faulting instruction. It is meaningless for one that has
 * none, or that is a vector instruction with a VEX prefix. */
static guint64 operand_address(const ucontext_t *context)
{
    const guint8 *code = GSIZE_TO_POINTER((gsize)context->uc_mcontext.gregs[REG_RIP]);
    while (*code == 0x66 || *code == 0xf0 || *code == 0xf2 || *code == 0xf3)
        code++;
    guint rex = (*code & 0xf0) == 0x40 ? *code++ : 0;
    code += *code != 0x0f ? 1 : code[1] == 0x38 || code[1] == 0x3a ? 3 : 2;
    guint mode = *code >> 6, base = *code++ & 7;
    guint64 address = 0;
    if (base == 4) {
        guint index = (*code >> 3 & 7) | (rex & 2) << 2;
        address = index != 4 ? register_value(context, index) << (*code >> 6) : 0;
        base = *code++ & 7;
    }
    gint32 displacement = mode == 1 ? (gint32)(*code ^ 0x80) - 0x80 : 0;
    if (mode == 2)
        memcpy(&displacement, code, sizeof displacement);
    return address + register_value(context, base | (rex & 1) << 3) + (guint64)displacement;
}

static gboolean is_on_device(guint64 address)
{
    const Allocation *allocation = allocation_near(process_runtime, address);
    return allocation != NULL && allocation->kind == MEMORY_DEVICE;
}

/* A device address is outside this processor's range, so the signal does not give it. If the
 * instruction does not either, the registers are searched in the order in which compilers use them
 * for an address. */
static guint64 fault_address(const siginfo_t *info, const ucontext_t *context)
{
    static const int order[] = {REG_RAX, REG_RDX, REG_RSI, REG_RDI, REG_RCX,
                                REG_RBX, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15, REG_RBP};
    if (info->si_code == SI_KERNEL && is_on_device(operand_address(context)))
        return operand_address(context);
    for (gsize i = 0; info->si_code == SI_KERNEL && i < G_N_ELEMENTS(order); i++) {
        guint64 address = (guint64)context->uc_mcontext.gregs[order[i]];
        if (is_on_device(address))
            return address;
    }
    return info->si_code == SI_KERNEL ? G_MAXUINT64 : GPOINTER_TO_SIZE(info->si_addr);
}

#else

static guint64 fault_address(const siginfo_t *info, const ucontext_t *context G_GNUC_UNUSED)
{
    return GPOINTER_TO_SIZE(info->si_addr);
}

#endif

static guint64 main_stack;

static Finding *describe_fault(const Allocation *allocation, guint64 address, Place place)
{
    Finding *finding = finding_new(allocation->kind == MEMORY_DEVICE ? CAUSE_DEVICE_POINTER_ON_HOST
                                   : allocation->array != NULL       ? CAUSE_HOST_OVERRUN
                                                                     : CAUSE_HOST_USES_FREED,
                                   place);
    if (finding->cause == CAUSE_HOST_USES_FREED)
        finding->other = allocation->freed;
    return allocation_describe_at(allocation, (gint64)(address - allocation->address), finding);
}

static const char *describe_crash(int number, guint64 address)
{
    if (number == SIGABRT)
        return "the program aborted";
    if (number == SIGFPE)
        return "the program crashed: the host divided an integer by zero";
    if (number != SIGSEGV && number != SIGBUS)
        return "the program crashed: it ran past the end of a function that must return a value, "
               "or into a trap";
    if (address < (guint64)G_MAXUINT16)
        return "the program crashed: the host followed a null pointer";
    if (main_stack - address < NEAR_STACK_BYTES)
        return "the program crashed: the host's stack is full. Allocate large arrays with malloc "
               "or new";
    return "the program crashed: the host followed a pointer that points to nothing";
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    g_auto(Call) call = call_begin(process_runtime, "host code");
    gboolean is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
    guint64 address = is_access ? fault_address(info, context) : G_MAXUINT64;
    Allocation *allocation = is_cuda_address(process_runtime, address)
                                 ? allocation_near(process_runtime, address)
                                 : NULL;

    /* If it crashed inside malloc, reporting may never end. */
    alarm(SECONDS_TO_REPORT);
    Place place = call_place(&call);
    alarm(0);
    queue_abandon(process_runtime);
    if (allocation != NULL) {
        send_finding(process_runtime, call.function, describe_fault(allocation, address, place));
        stop_program();
    }
    send_message(process_runtime, &(Message){MESSAGE_CRASH, .place = place,
                                             .text = (char *)describe_crash(number, address)});
    signal(number, SIG_DFL);
    raise(number);
}

void signals_catch(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    main_stack = GPOINTER_TO_SIZE(__builtin_frame_address(0));
    void *stack =
        mmap(NULL, HANDLER_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack != MAP_FAILED)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}
