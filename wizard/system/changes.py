"""What a run changed, recorded before the change is made so that it can be undone."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import msgspec

from wizard.system.distributions import copy_exactly, distributions_in, keep_distributions
from wizard.system.files import nearest_existing, write_atomically


class MadeEnvironment(msgspec.Struct, frozen=True, tag="made-environment"):
    """A whole folder that did not exist, or was empty."""

    path: str


class WroteFile(msgspec.Struct, frozen=True, tag="wrote-file"):
    """`backup` holds the earlier bytes, if there was a file. Folders below `within` were new."""

    path: str
    sha256: str
    backup: str | None = None
    within: str | None = None


class MadeLink(msgspec.Struct, frozen=True, tag="made-link"):
    """`earlier` is the target of the link that it replaced."""

    path: str
    target: str
    earlier: str | None = None
    within: str | None = None


class ChangedPackages(msgspec.Struct, frozen=True, tag="changed-packages"):
    """`path` is site-packages. `backup` holds every file of the packages `before`."""

    path: str
    python: str
    before: dict[str, str]
    after: dict[str, str]
    backup: str


class ChangedInWsl(msgspec.Struct, frozen=True, tag="changed-in-wsl"):
    """The journal inside that distro knows what changed there."""

    distro: str
    path: str = ""


Change = MadeEnvironment | WroteFile | MadeLink | ChangedPackages | ChangedInWsl


class Ledger:
    """Makes changes and reports each one to the journal first."""

    def __init__(self, backups: Path, record: Callable[[Change], None]) -> None:
        self.backups = backups
        self.record = record

    def write_file(self, path: Path, data: bytes, mode: int | None = None) -> None:
        backup = None
        if path.exists():
            if path.read_bytes() == data:
                return
            backup = self.backups / uuid.uuid4().hex
            copy_exactly(path, backup)
        digest, within = hashlib.sha256(data).hexdigest(), str(nearest_existing(path.parent))
        self.record(WroteFile(str(path), digest, str(backup) if backup else None, within))
        write_atomically(path, data, mode)

    def make_link(self, path: Path, target: Path) -> None:
        """Replaces a link, never a file."""
        earlier = os.readlink(path) if path.is_symlink() else None  # noqa: PTH115
        if earlier == str(target):
            return
        if earlier is None and path.exists():
            raise FileExistsError(str(path))
        self.record(MadeLink(str(path), str(target), earlier, str(nearest_existing(path.parent))))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(target)

    def expect_packages(
        self,
        python: Path,
        site: Path,
        leaving: Iterable[str],
        coming: Mapping[str, str],
        also: Iterable[Path] = (),
    ) -> None:
        """Call before an installer runs. The files themselves are kept, not just the versions,
        because a community wheel or an old CUDA build may be on no index any more. `also` are
        files that describe the packages, and come back with them."""
        names = {*leaving, *coming}
        touched = [each for each in distributions_in(site) if each.name in names]
        backup = self.backups / uuid.uuid4().hex
        keep_distributions(touched, backup, also)
        before = {each.name: each.version for each in touched}
        self.record(ChangedPackages(str(site), str(python), before, dict(coming), str(backup)))
