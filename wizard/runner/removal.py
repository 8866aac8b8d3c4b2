"""Deletes an environment that the wizard made, and leaves what its user saved there."""

import contextlib
import json
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from wizard.checks.stan_prefix import StanPrefix
from wizard.errors import BadInput
from wizard.locations import resource
from wizard.messages import msg
from wizard.steps.cuda_base import WINDOWS, holder_for
from wizard.steps.stan_examples import disposable_examples
from wizard.system.jupyter import kernel_file
from wizard.system.launcher import launcher_path
from wizard.system.marker import MARKER, read_marker
from wizard.system.windows.in_use import require_unused

# What Python, uv, installed wheels and the wizard's steps put at the top of an environment.
_EVERYWHERE = """bin lib include share etc man conda-meta pyvenv.cfg CACHEDIR.TAG .gitignore .lock
    gpu-wizard-conda.json gpu-wizard-stan.json gpu-wizard-fit.R"""
_OF_SYSTEM = "Scripts Library libs" if WINDOWS else "lib64 sbin libexec var"
# The wizard's own scratch: drafts, and folders that a kill left.
_SCRATCH = ".*gpu-wizard-*"


def remove_environment_folder(folder: Path) -> list[str]:
    """Also removes its kernel. Returns the names of the user's own files, which stay."""
    if read_marker(folder) is None:
        raise BadInput(msg("undo.not-ours", path=str(folder)))
    require_unused(folder)
    _delete(kernel_file(folder).parent)
    with contextlib.suppress(BadInput):
        if (holder := holder_for(folder)) != folder:
            _delete(holder)
    _remove_examples(folder)
    if any(folder.glob("cuda/.gpu-wizard-nvcc-*")):
        # Half deleted under its own name, it could be taken for the user's.
        (folder / "cuda").rename(folder / ".gpu-wizard-cuda")
    names = {*_EVERYWHERE.split(), *_OF_SYSTEM.split(), *_conda_names(folder)}
    if WINDOWS and StanPrefix(folder).read_setup():
        _delete(folder / "tmp")
    ours = [*folder.glob(_SCRATCH), launcher_path(folder), *(folder / name for name in names)]
    # conda-meta and the marker go last, so that an interrupted removal can be repeated.
    for entry in [*sorted(ours, key=lambda it: it.name == "conda-meta"), folder / MARKER]:
        _delete(entry)
    kept = sorted(entry.name for entry in folder.iterdir())
    if not kept and not folder.is_symlink():
        folder.rmdir()
    return kept


def _remove_examples(folder: Path) -> None:
    prefix = StanPrefix(folder)
    for path in [*disposable_examples(prefix), *prefix.examples.glob(_SCRATCH)]:
        _delete(path)
    with contextlib.suppress(OSError):
        kernel = prefix.examples / "example.cu"
        if kernel.read_bytes() == resource("cuda", kernel.name).read_bytes():
            kernel.unlink()
    with contextlib.suppress(OSError):
        prefix.examples.rmdir()


def _conda_names(folder: Path) -> set[str]:
    names: set[str] = set()
    for record in folder.glob("conda-meta/*.json"):
        with contextlib.suppress(ValueError):
            files = json.loads(record.read_bytes()).get("files", ())
            names.update(name.replace("\\", "/").partition("/")[0] for name in files)
    # A record could name anything, such as "..".
    return names & {entry.name for entry in folder.iterdir()}


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, onerror=_force)
    else:
        path.unlink(missing_ok=True)


def _force(remove: Callable[[str], object], name: str, _: object) -> None:
    """Windows refuses to delete a read-only file."""
    if not os.path.islink(name):  # noqa: PTH114
        Path(name).chmod(stat.S_IRWXU)
    remove(name)
