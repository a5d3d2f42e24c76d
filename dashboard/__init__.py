"""What a person touches: the command line, the server, its pages and the report."""

import os

# Workers, the indexer and the browser share the cores. BLAS threads spin while they wait for a busy
# one, which makes the learners' small fits ten times slower. This must come before NumPy loads.
for _variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")
