#include "core/run/code.h"
#include "support/test.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

TEST(an_address_becomes_its_file_and_the_offset_that_the_loader_gives) {
    if (emulator_lacks("the program's own mappings in /proc/thread-self"))
        return;
    tpi_profile profile;
    tpi_profile_init(&profile);
    tpi_capture capture = {.profile = &profile};
    const void *stack[] = {dlsym(RTLD_DEFAULT, "getppid"), &profile,
                           dlsym(RTLD_DEFAULT, "getpgrp")};
    Dl_info library;
    ck_assert(dladdr(stack[0], &library));
    const char *name = tpi_name_code(&capture, stack, 3);
    ck_assert_uint_eq(profile.module_count, 1);
    const char *module = profile.modules[0].name;
    char expected[256];
    snprintf(expected, sizeof expected, "%s+0x%zx < (unloaded code) < %s+0x%zx", module,
             (const char *)stack[0] - (char *)library.dli_fbase, module,
             (const char *)stack[2] - (char *)library.dli_fbase);
    ck_assert_str_eq(name, expected);
    assert_contains(module, "libc.so.6@");
    assert_contains(profile.modules[0].path, "/libc.so.6");
}
