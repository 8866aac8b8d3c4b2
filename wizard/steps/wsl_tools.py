"""Installs what a bare distro lacks: certificates, tar, a Python and Triton's C compiler."""

from wizard.errors import Waiting, WizardError
from wizard.messages import listed, msg
from wizard.steps.wsl_base import UNATTENDED, WslStep
from wizard.system.wsl_data import wsl_data
from wizard.system.wsl_survey import Survey, survey


class WslTools(WslStep):
    def is_done(self) -> bool:
        return not self._missing(survey(self.distro))

    def perform(self) -> None:
        found = survey(self.distro)
        missing = self._missing(found)
        if (manager := wsl_data().managers.get(found.manager)) is None:
            raise Waiting(msg("wsl.tools-by-hand", distro=self.name, tools=listed(missing)))
        packages = [package for tool in missing for package in manager.packages[tool]]
        for command in manager.prepare:
            self.try_first(self._run, *command)
        self.context.progress(0.3, None)
        self._run(*manager.install, *packages)

    def verify(self) -> None:
        if missing := self._missing(survey(self.distro)):
            raise WizardError(msg("wsl.tools-missing", distro=self.name, tools=listed(missing)))

    def _run(self, *command: str) -> None:
        self.distro.run(*UNATTENDED, *command, root=True, on_line=self.context.log)

    def _missing(self, found: Survey) -> list[str]:
        tools = {"certificates": found.certificates, "tar": found.tar, "python": found.python}
        if "compiler" in self.planned.params:
            tools["compiler"] = found.compiler
        return [name for name, present in tools.items() if not present]


STEP = WslTools
