/* Functions under the symbols that other languages and libraries give them. */
#define FUNCTION(name, symbol)                                                                     \
    int name(int value) __asm__(symbol);                                                           \
    int name(int value) {                                                                          \
        return value * __LINE__;                                                                   \
    }

FUNCTION(method, "_ZN46_$LT$r..Grid$LT$f64$GT$$u20$as$u20$r..Step$GT$4step17h1373bedc9d85e7cfE")
FUNCTION(closure, "_ZN4mesh4push28_$u7b$$u7b$closure$u7d$$u7d$17ha86af84d9cc65291E.llvm.102925")
FUNCTION(release, "release")
int crelease(int value) __attribute__((alias("release")));

int main(void) {
    return 0;
}
