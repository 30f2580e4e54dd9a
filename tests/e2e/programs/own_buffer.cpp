// Prints through a buffer that stdio does not know. With WIDE, that is std::wcout's.
#include <tinyprof.h>

#include <cstdlib>
#include <iostream>

static void say(const char *word) {
    if (std::getenv("WIDE"))
        std::wcout << word << '\n';
    else
        std::cout << word << '\n';
}

int main(int argc, char **argv) {
    std::ios::sync_with_stdio(false);
    tp_initialize(argc, argv);
    say("one");
    tp_flush();
    say("two");
    tp_finalize();
    tp_initialize(argc, argv);
    say("three");
}
