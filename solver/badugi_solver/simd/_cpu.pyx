"""What the processor can do."""

cdef extern from "lanes.h":
    int cpu_has_avx2()


def has_avx2():
    return bool(cpu_has_avx2())
