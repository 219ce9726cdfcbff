"""`python -m lanemath` prints what a bug report needs."""

import platform

import numpy as np

from . import _library, _runtime

if __name__ == "__main__":
    print("Lanemath:", _runtime.version())
    print("Level:   ", _runtime.isa())
    print("Threads: ", _runtime.get_num_threads())
    print("OpenBLAS:", _runtime.openblas() or "not found, or not used")
    print("Library: ", _library.PATH)
    print("Python:  ", platform.python_version(), "with NumPy", np.__version__)
    print("System:  ", platform.platform())
