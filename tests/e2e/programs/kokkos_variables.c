/* Looks for its tool as Kokkos does, before or since 3.7. */
#include <stdio.h>
#include <stdlib.h>

static void show(const char *label, const char *variable) {
    const char *value = getenv(variable);
    printf("%s %s\n", label, value ? value : "unset");
}

int main(void) {
    show("old", "KOKKOS_PROFILE_LIBRARY");
#ifdef SINCE_3_7
    show("new", "KOKKOS_TOOLS_LIBS");
#endif
    return 0;
}
