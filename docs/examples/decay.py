"""Radioactive decay, with parameters and timers through ctypes."""
import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

tp = ctypes.CDLL("libtinyprof-plugin.so.0")  # or its full path
tp.tp_params_global.restype = ctypes.c_void_p
params = ctypes.c_void_p(tp.tp_params_global())


@contextmanager
def timer(name: str) -> Iterator[None]:
    tp.tp_begin(name.encode())
    try:
        yield
    finally:
        tp.tp_end(name.encode())


def integer(key: str, default: int) -> int:
    value = ctypes.c_int(default)
    tp.tp_params_int(params, key.encode(), ctypes.byref(value))
    return value.value


def numbers(key: str) -> list[float]:
    count = tp.tp_params_count(params, key.encode())
    values = (ctypes.c_double * count)()
    failed = tp.tp_params_double_array(params, key.encode(), values, ctypes.c_size_t(count), None)
    return [] if failed else list(values)


def text(key: str, default: str) -> str:
    value = ctypes.c_char_p(default.encode())
    tp.tp_params_string(params, key.encode(), ctypes.byref(value))
    return os.fsdecode(value.value or b"")


argv = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
if tp.tp_initialize(len(sys.argv), argv) != 0:
    sys.exit(1)
with timer("main"):
    rates = numbers("decay.rates") * integer("decay.cells", 100)
    amount = [1.0] * len(rates)
    for _ in range(integer("decay.steps", 1)):
        with timer("step"):
            amount = [left * (1 - rate) for left, rate in zip(amount, rates)]
        tp.tp_step()
    print(f"{text('decay.title', 'untitled')}: {sum(amount):.3f} left", flush=True)
tp.tp_finalize()
