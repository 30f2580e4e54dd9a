/* Functions that are one jump. A jump leaves arguments and results alone, so it suits any
 * signature. TPI_JUMP is not defined for other processors than these. */
#ifndef TPI_BASE_JUMP_H
#define TPI_BASE_JUMP_H

/* TPI_LANDING is the mark of control-flow protection, which older processors ignore. `target` names
 * a pointer in the same library. */
#if defined(__x86_64__)
#define TPI_LANDING "endbr64; "
#define TPI_JUMP(target) TPI_LANDING "jmp *" target "(%rip)"
#elif defined(__aarch64__)
#define TPI_LANDING "hint 34; "
#define TPI_JUMP(target)                                                                           \
    TPI_LANDING "adrp x16, " target "; ldr x16, [x16, :lo12:" target "]; br x16"
#endif

#define TPI_ASM_FUNCTION(name, body)                                                               \
    ".pushsection .text; .p2align 4; .globl " name "; .type " name ", %function\n" name ": " body  \
    "\n.size " name ", . - " name "; .popsection\n"

#endif
