"""Clears what a killed uv leaves of a package."""

import shutil
from pathlib import Path

from wizard.system.distributions import distributions_in


def clear_half_installed(site: Path) -> bool:
    """Removes only the unreadable metadata. Installing again replaces the package's files."""
    broken = [each.info for each in distributions_in(site) if each.is_half_installed]
    for info in broken:
        shutil.rmtree(info)
    return bool(broken)
