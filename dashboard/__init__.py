"""What a person touches: the command line, the server, its pages and the report."""

import ctypes
import os
import sys

# Workers, the indexer and the browser share the cores. BLAS threads spin while they wait for a busy
# one, which makes the learners' small fits ten times slower. This must come before NumPy loads.
for _variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")

# Arrow, and glibc for each thread, would keep freed memory in heaps of their own.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
if sys.platform == "linux" and hasattr(_libc := ctypes.CDLL(None), "mallopt"):
    _libc.mallopt(_M_ARENA_MAX, 1)
    _libc.mallopt(_M_MMAP_THRESHOLD, 2**24)  # larger arrays go back to the system when freed
    _libc.mallopt(_M_TRIM_THRESHOLD, 2**25)
