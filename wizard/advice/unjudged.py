"""Pins that the catalogue does not know. They are kept, and the checks have the last word."""

import contextlib
from collections.abc import Iterable

from msgspec.structs import replace

from wizard.advice.card import Card, has_code_for
from wizard.advice.libraries import kept_pythons, scientific_pairs
from wizard.advice.solver import PREFERRED_PYTHON, Stack, choose_python, solve
from wizard.advice.target import Target
from wizard.advice.wish import (
    GOAL_OF_PACKAGE,
    TORCH_INDEX,
    NoFit,
    Wish,
    at_least,
    python_range,
    release,
    subject,
)
from wizard.catalog.model import Catalog, PythonRange, TorchSeries
from wizard.machine.versions import numbers
from wizard.messages import Message, msg


def known_versions(name: str, catalog: Catalog) -> Iterable[str]:
    """Every release of a package that belongs to a goal, in no particular order."""
    patches = (patch for series in catalog.torch for patch in series.patches)
    if name == "torch":
        return (patch.version for patch in patches)
    if name in ("torchvision", "torchaudio", "triton"):
        return filter(None, (getattr(patch, name) for patch in patches))
    if name == "triton-windows":
        return filter(None, (row.windows for row in catalog.triton))
    if name == "bitsandbytes":
        return (version for row in catalog.bitsandbytes for version in row.versions)
    if name == "jax":
        return (version for row in catalog.jax for version in row.releases)
    return (row.jaxlib.get(version, version) for row in catalog.jax for version in row.releases)


def unjudged_pins(wish: Wish, catalog: Catalog) -> list[str]:
    def is_known(name: str, pin: str) -> bool:
        known = map(release, known_versions(name, catalog))
        if name in ("torch", "triton-windows"):  # Any patch of a known series can be judged.
            return (*release(pin).release, 0)[:2] in (each.release[:2] for each in known)
        return release(pin) in known

    return [n for n, pin in wish.pins.items() if n in GOAL_OF_PACKAGE and not is_known(n, pin)]


def unjudged_stack(
    target: Target, wish: Wish, unjudged: list[str], catalog: Catalog
) -> Stack | None:
    """For an unknown torch or JAX, which leaves nothing to solve the rest against."""
    names = [name for name in unjudged if GOAL_OF_PACKAGE[name] in ("torch", "jax")]
    # A companion that is merely unknown rides along with a torch that the user has pinned too.
    if not names or ("torch" in wish.pins and "torch" not in names):
        return None
    name = names[0]
    is_older = release(wish.pins[name]) < min(map(release, known_versions(name, catalog)))
    is_newer = release(wish.pins[name]) > max(map(release, known_versions(name, catalog)))
    edge, is_jax = 0 if is_older else -1, GOAL_OF_PACKAGE[name] == "jax"
    row = (catalog.jax if is_jax else catalog.torch)[edge]
    if target.card and (is_older or is_newer):
        built = [capability for build in row.builds for capability in build.architectures]
        _require_hope(subject(name, wish), target.card, built, is_older=is_older)
    if "jax" in names and not is_older:
        with contextlib.suppress(NoFit):
            return _like_the_jax_before(target, wish, catalog)
    pythons = kept_pythons(target, wish)
    if is_older:
        stack = _older_stack(target, wish, subject(name, wish), pythons, row.python, catalog)
    else:
        python = choose_python(pythons & {PREFERRED_PYTHON} or pythons, target)
        stack = Stack(target=target, wish=wish, python=python)
    if target.card and target.system == "windows" and name == "torch" and not wish.local(name):
        return _on_windows(stack, catalog.torch[edge])
    return stack


def _like_the_jax_before(target: Target, wish: Wish, catalog: Catalog) -> Stack:
    """Without its neighbour's extra and cuDNN, an unknown JAX would be a CPU build."""
    pin = wish.pins["jax"]
    earlier = (each for each in known_versions("jax", catalog) if release(each) < release(pin))
    others = {name: it for name, it in wish.pins.items() if name not in GOAL_OF_PACKAGE}
    stack = solve(target, replace(wish, pins=others | {"jax": max(earlier, key=release)}), catalog)
    assert stack.jax
    _, plus, local = stack.jax.jaxlib.partition("+")
    jaxlib = f"{wish.pins.get('jaxlib', pin).partition('+')[0]}{plus}{local}"
    jax = replace(stack.jax, version=pin, jaxlib=jaxlib if stack.jax.from_storage else "")
    return replace(stack, wish=wish, jax=jax)


def _older_stack(
    target: Target,
    wish: Wish,
    what: Message,
    pythons: frozenset[str],
    oldest_known: PythonRange,
    catalog: Catalog,
) -> Stack:
    """Earlier releases never have a newer Python than the oldest known one, nor NumPy 2."""
    python = min(pythons, key=numbers)
    if not at_least(oldest_known[1], python):
        raise NoFit(msg("why.predates-python", what=what, python=python))
    pairs = (it for it in scientific_pairs(target, wish, catalog) if not at_least(it.numpy, "2"))
    pair = next((it for it in pairs if python in python_range(*it.python)), None)
    return Stack(target=target, wish=wish, python=python, scientific=pair)


def _require_hope(what: Message, card: Card, built: list[str], *, is_older: bool) -> None:
    """Earlier releases never have newer cards, and later ones never win back older cards."""
    capability = numbers(card.capability)
    if is_older and capability > max(map(numbers, built)):
        if not has_code_for(built, card.capability):
            raise NoFit(msg("why.predates-card", what=what, card=card.name))
    elif not is_older and capability < min(map(numbers, built)):
        raise NoFit(msg("why.outlives-card", what=what, card=card.name))


def _on_windows(stack: Stack, nearest: TorchSeries) -> Stack:
    """PyPI's Windows wheel is a CPU build, so the nearest known release's variants are tried."""
    wish = stack.wish
    for build in nearest.builds:
        pin = f"{wish.pins['torch']}+{build.variant}"
        if wish.listings.get(f"torch=={pin}", wish.listings.get(TORCH_INDEX, True)):
            spelled = replace(wish, pins={**wish.pins, "torch": pin})
            return replace(stack, wish=spelled)
    return replace(stack, target=replace(stack.target, card=None))
