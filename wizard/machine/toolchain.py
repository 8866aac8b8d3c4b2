"""CUDA toolkits, C compilers, and the variables that redirect CUDA."""

import contextlib
import os
import re
import shutil
import sys
from pathlib import Path

from wizard.machine.model import Tool
from wizard.system import process
from wizard.system.files import as_text

_REDIRECTING = re.compile(
    r"CUDA_(HOME|PATH|ROOT|VISIBLE_DEVICES|DEVICE_ORDER)|CUDNN_\w*(PATH|HOME|ROOT)|CUDAHOSTCXX|CC|CXX"
    r"|LD_LIBRARY_PATH|LD_PRELOAD|LIBRARY_PATH|BNB_CUDA_VERSION|JAX_PLATFORMS?(_NAME)?|XLA_FLAGS"
    r"|TRITON_\w+_PATH|TORCH_CUDA_ARCH_LIST|NVIDIA_VISIBLE_DEVICES|PYTHONPATH|CONDA_PREFIX"
    r"|OCL_ICD_VENDORS|POCL_DEVICES|STAN_OPENCL|CMDSTAN"
)


def cuda_variables() -> dict[str, str]:
    names = sorted(filter(_REDIRECTING.fullmatch, os.environ))
    if not names:
        return {}
    from wizard.system.redact import without_credentials  # Its patterns are slow to compile.

    return {name: without_credentials(as_text(os.environ[name])) for name in names}


def cuda_toolkits() -> list[Tool]:
    roots = [Path(root) for name in ("CUDA_HOME", "CUDA_PATH") if (root := os.environ.get(name))]
    roots += sorted(Path("/usr/local").glob("cuda*")) + sorted(Path("/opt").glob("cuda*"))
    if programs := os.environ.get("PROGRAMFILES"):
        roots += sorted(Path(programs, "NVIDIA GPU Computing Toolkit/CUDA").glob("v*"))
    on_path = shutil.which("nvcc")
    roots += [Path(on_path).resolve().parent.parent] if on_path else []
    compilers = {
        root.resolve(): shutil.which("nvcc", path=root / "bin")
        for root in roots
        if _is_toolkit(root)
    }
    return [
        Tool("cuda", os.fspath(root), _cuda_version(root, nvcc))
        for root, nvcc in compilers.items()
        if nvcc
    ]


def _is_toolkit(root: Path) -> bool:
    """A wrapper script in /usr/local/bin does not make /usr/local a toolkit."""
    with contextlib.suppress(OSError):
        return (root / "nvvm").is_dir() or (root / "include/cuda_runtime.h").is_file()
    return False


def _cuda_version(root: Path, nvcc: str) -> str | None:
    with contextlib.suppress(OSError):
        about = (root / "version.json").read_text(encoding="utf-8", errors="replace")
        if match := re.search(r'"version"\s*:\s*"([0-9]+\.[0-9]+)', about):
            return match[1]
    return _reported_version([nvcc, "--version"], r"release ([0-9]+\.[0-9]+)")


def compilers() -> list[Tool]:
    if sys.platform == "win32":
        from wizard.machine.windows import visual_studios

        return visual_studios()
    return [
        Tool(name, path, _reported_version([path, option], r"^([0-9]+(?:\.[0-9]+){0,2})"))
        for name, option in (("gcc", "-dumpfullversion"), ("clang", "-dumpversion"))
        if (path := shutil.which(name))
    ]


def _reported_version(command: list[str], pattern: str) -> str | None:
    with contextlib.suppress(OSError):
        if match := re.search(pattern, process.run(command, timeout=5).output):
            return match[1]
    return None
