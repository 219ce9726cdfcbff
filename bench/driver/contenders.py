"""Where each contender is, and the environment that it runs in."""

import os
import sys
from ctypes.util import find_library
from dataclasses import dataclass
from pathlib import Path

TITLES = {
    "lanemath": "Lanemath",
    "openblas": "OpenBLAS",
    "mkl": "MKL",
    "onednn": "oneDNN",
    "onnxruntime": "ONNX Runtime",
    "plain": "plain loop",
    "numpy": "NumPy",
    "torch": "PyTorch",
    "against": "against",
}
PEER_LIBRARIES = {"openblas": "openblas", "mkl": "mkl_rt", "onednn": "dnnl"}
WORKER = Path(__file__).resolve().parents[1] / "python" / "worker.py"
PACKAGE = Path(__file__).resolve().parents[2] / "bindings" / "python"

# Some machines set these for every program, and they can halve OpenBLAS's speed.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Left to the scheduler, a peer's threads sometimes share one core for a whole turn.
PINNED = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "cores"}
HELD_TO_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512F AVX512_SKX AVX512_ICL AVX512_SPR",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}
CANNOT_BE_HELD_TO_AVX2 = {"onnxruntime"}


@dataclass
class Contenders:
    build: Path
    peers: Path | None  # a prefix that is searched before the system
    against: Path | None
    avx2: bool

    @property
    def program(self) -> Path:
        return self.build / "bench" / "lanemath_bench"

    def command(self, contender: str, in_python: bool) -> list[str]:
        if in_python:
            python = self._in_prefix("bin/python3") or sys.executable
            return [str(python), str(WORKER), contender]
        return [str(self.program), contender, str(self._library(contender))]

    def environment(self, contender: str, threads: int) -> dict[str, str]:
        variables = {name: value for name, value in os.environ.items() if name not in UNSET}
        variables |= dict.fromkeys(THREAD_COUNTS, str(threads))
        if contender == "lanemath":
            variables["PYTHONPATH"] = str(PACKAGE)
            variables["LANEMATH_LIBRARY"] = str(self._library(contender))
        if self.avx2:
            variables |= HELD_TO_AVX2
        if contender in PEER_LIBRARIES and threads > 1:
            variables |= PINNED
        if contender in PEER_LIBRARIES and (library := self._peer_in_prefix(contender)):
            # It may need the prefix's C++ runtime, which has to be loaded first.
            variables["LD_LIBRARY_PATH"] = str(library.parent)
        return variables

    def _library(self, contender: str) -> Path | str | None:
        if contender in PEER_LIBRARIES:
            name = PEER_LIBRARIES[contender]
            return self._peer_in_prefix(contender) or find_library(name) or f"lib{name}.so"
        return {
            "lanemath": self.build / "liblanemath.so",
            "plain": self.build / "bench" / f"libplain_{'avx2' if self.avx2 else 'native'}.so",
            "against": self.against,
        }[contender]

    def _peer_in_prefix(self, contender: str) -> Path | None:
        return self._in_prefix(f"lib/lib{PEER_LIBRARIES[contender]}.so*")

    def _in_prefix(self, pattern: str) -> Path | None:
        return min(self.peers.glob(pattern), default=None) if self.peers else None
