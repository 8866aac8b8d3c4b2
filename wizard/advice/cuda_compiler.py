"""Which nvcc suits the card, the driver and torch, and which host compiler suits that nvcc."""

import msgspec

from wizard.advice.card import Card
from wizard.advice.plan import Environment, Note, PlannedStep, note
from wizard.advice.request import Request
from wizard.advice.target import Part, Target
from wizard.advice.wish import at_least, driver_floor
from wizard.catalog.conda import Nvcc, load_conda_catalog
from wizard.catalog.model import Catalog
from wizard.machine.model import Machine
from wizard.machine.versions import major, numbers
from wizard.messages import Message, msg

# With no card, the proof compiles for Turing, which every nvcc on offer knows.
ANY_CARD = "7.5"


def plan_compiler(
    machine: Machine, request: Request, target: Target, catalog: Catalog, environment: Environment
) -> Part:
    if target.system == "macos" or machine.os.arch != "x86_64":
        return _without_compiler(environment, msg("cuda.nvcc-no-system"))
    nvcc = choose_nvcc(target, catalog, environment.cuda)
    if nvcc is None:
        return _without_compiler(environment, _why_none(target, catalog))
    conda = load_conda_catalog()
    groups = _groups(nvcc, target, environment)
    specs = list(conda.specs(*groups))
    if not nvcc.archives:
        specs.append(f"cuda-version={nvcc.version}")
    if target.system == "linux":
        specs.append(f"gxx={min(conda.preferred_gcc, catalog.toolkit(nvcc.version).highest_gcc)}")
    download_bytes = conda.download_bytes(*groups)
    has_framework = bool(set(environment.goals) - {"cuda"})
    joined = msgspec.structs.replace(
        environment,
        cuda=environment.cuda if has_framework or not target.card else nvcc.version,
        # A framework that runs on the CPU keeps that label, whatever the compiler can do.
        device=environment.device if has_framework else "gpu" if target.card else "cpu",
        goals=tuple(dict.fromkeys((*environment.goals, "cuda"))),
        reasons=environment.reasons | {"nvcc": _reason(nvcc, target, environment.cuda)},
        download_bytes=environment.download_bytes + download_bytes,
        disk_bytes=environment.disk_bytes + conda.disk_bytes(*groups),
    )
    params = {"nvcc": nvcc.version, "specs": " ".join(specs)}
    steps = _steps(joined.name, target, params, download_bytes)
    return Part((joined,), steps, _notes(nvcc, target, catalog, environment.cuda))


def _without_compiler(environment: Environment, why: Message) -> Part:
    """An environment that was only for the compiler goes with it."""
    goals = tuple(goal for goal in environment.goals if goal != "cuda")
    rest = (msgspec.structs.replace(environment, goals=goals),) if goals else ()
    return Part(rest, notes=(note(why, "problem"),))


def choose_nvcc(target: Target, catalog: Catalog, framework_cuda: str | None) -> Nvcc | None:
    """The nearest to the framework's CUDA; else the newest whose PTX the driver can also run."""
    rows = [row for row in load_conda_catalog().nvcc if _serves(row, target.card)]
    if target.card:
        rows = [
            it for it in rows if at_least(target.driver, driver_floor(it.version, target, catalog))
        ]
    if framework_cuda:
        rows = [row for row in rows if major(row.version) == major(framework_cuda)]
    rows = [row for row in rows if row.evidence != "unconfirmed"] or rows
    if framework_cuda:
        minor = numbers(framework_cuda)[1]
        return min(rows, key=lambda row: abs(numbers(row.version)[1] - minor), default=None)
    whole = [row for row in rows if not target.card or _runs_ptx(row, target, catalog)]
    return whole[-1] if whole else next(iter(rows), None)


def _serves(nvcc: Nvcc, card: Card | None) -> bool:
    if card is None:
        return True
    if card.generation is None:
        return nvcc == load_conda_catalog().nvcc[-1]
    first, last = card.generation.first_cuda or "0", card.generation.last_cuda or "99"
    return numbers(first) <= numbers(nvcc.version) <= numbers(last)


def _runs_ptx(nvcc: Nvcc, target: Target, catalog: Catalog) -> bool:
    released_with = catalog.toolkit(nvcc.version).released_with
    return at_least(target.driver, released_with.on(target.driver_system))


def _groups(nvcc: Nvcc, target: Target, environment: Environment) -> list[str]:
    on_linux = target.system == "linux"
    groups = ["nvcc-archives" if nvcc.archives else "nvcc", "gcc" if on_linux else "msvc"]
    if not nvcc.archives and on_linux:
        groups.append("driver-stub")
    elif not nvcc.archives and environment.cuda and "torch" in environment.packages:
        groups.append("torch-headers")
    return groups


def _why_none(target: Target, catalog: Catalog) -> Message:
    card = target.card
    serving = [row for row in load_conda_catalog().nvcc if _serves(row, card)]
    if card and card.generation and not serving:
        last = card.generation.last_cuda or ""
        return msg("cuda.nvcc-card-too-old", card=card.name, cuda=last)
    floor = driver_floor(serving[0].version, target, catalog)
    if card and not at_least(target.driver, floor):
        return msg("cuda.nvcc-driver-too-old", driver=target.driver, minimum=floor)
    return msg("cuda.nvcc-no-match")


def _reason(nvcc: Nvcc, target: Target, framework_cuda: str | None) -> Message:
    if framework_cuda:
        return msg("cuda.reason-framework", nvcc=nvcc.version, cuda=framework_cuda)
    return msg("cuda.reason-card" if target.card else "cuda.reason-no-card", nvcc=nvcc.version)


def _notes(
    nvcc: Nvcc, target: Target, catalog: Catalog, framework_cuda: str | None
) -> tuple[Note, ...]:
    notes = []
    if target.card is None:
        notes.append(note(msg("cuda.nvcc-compiles-only", nvcc=nvcc.version)))
    elif not _runs_ptx(nvcc, target, catalog):
        flag = f"-arch={architecture(target.card.capability)}"
        notes.append(note(msg("cuda.nvcc-newer-than-driver", nvcc=nvcc.version, flag=flag)))
    if framework_cuda and framework_cuda != nvcc.version:
        notes.append(note(msg("cuda.nvcc-nearest", nvcc=nvcc.version, cuda=framework_cuda)))
    if target.system == "windows":
        notes.append(note(msg("cuda.nvcc-needs-visual-studio")))
    return tuple(notes)


def architecture(capability: str) -> str:
    return f"sm_{capability.replace('.', '')}"


def _steps(
    environment: str, target: Target, params: dict[str, str], download_bytes: int
) -> tuple[PlannedStep, ...]:
    def step(name: str, title: Message, seconds: int, size: int = 0) -> PlannedStep:
        return PlannedStep(
            id=f"cuda-{name}",
            kind=f"cuda_{name}",
            title=title,
            seconds=seconds,
            download_bytes=size,
            environment=environment,
            params=params | ({"capability": target.card.capability} if target.card else {}),
        )

    return (
        step("toolkit", msg("cuda.step-toolkit", nvcc=params["nvcc"]), 60, download_bytes),
        step("settings", msg("cuda.step-settings"), 2),
        step("proof", msg("cuda.step-proof"), 10),
    )
