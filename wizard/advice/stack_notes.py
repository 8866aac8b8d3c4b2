"""The limits of a solved stack that its user should hear about."""

from collections.abc import Iterator

from wizard.advice.libraries import releases_of
from wizard.advice.pins import finetuning_set
from wizard.advice.plan import Note, note
from wizard.advice.solver import Stack
from wizard.advice.torch_options import is_unconfirmed
from wizard.advice.wish import GOAL_OF_PACKAGE, at_least, cuda_major_of, python_range
from wizard.catalog.kept import LIBRARIES
from wizard.catalog.model import Catalog
from wizard.messages import Message, msg

INT8_FROM = "7.5"


def stack_notes(stack: Stack, catalog: Catalog) -> list[Note]:
    warnings = (*_torch_warnings(stack), *_addon_warnings(stack, catalog), *_jax_warnings(stack))
    return [note(text, "warning") for text in warnings] + list(map(note, _remarks(stack, catalog)))


def _torch_warnings(stack: Stack) -> Iterator[Message]:
    if not (torch := stack.torch):
        return
    if is_unconfirmed(torch, stack.target, stack.wish):
        yield msg("advice.build-unconfirmed", torch=torch.version)
    if not torch.patch.torchvision:
        yield msg("advice.patch-unknown", torch=torch.patch.version, series=torch.series.series)


def _addon_warnings(stack: Stack, catalog: Catalog) -> Iterator[Message]:
    card, triton, quantiser = stack.target.card, stack.triton, stack.bitsandbytes
    if triton and card and not triton.supported:
        yield msg("advice.triton-unsupported", version=triton.version, card=card.name)
    if triton and triton.old_ptxas:
        yield msg("advice.triton-old-ptxas")
    if quantiser and not quantiser.row.four_bit:
        yield msg("advice.no-four-bit", version=quantiser.version)
    if quantiser and not card and not quantiser.row.on_cpu:
        yield msg("advice.bitsandbytes-needs-gpu", version=quantiser.version)
    if quantiser and card and not at_least(card.capability, INT8_FROM):
        yield msg("advice.no-int8", card=card.name)
    if quantiser and not finetuning_set(stack, catalog):
        yield msg("advice.no-finetuning-set")


def _jax_warnings(stack: Stack) -> Iterator[Message]:
    card, jax = stack.target.card, stack.jax
    if not (card and jax and jax.build):
        return
    if not at_least(card.capability, jax.build.supported_from or "0"):
        yield msg("advice.jax-unsupported", card=card.name)
    if not jax.build.extra:
        yield msg(
            "advice.jax-system-cuda", jax=jax.version, cuda=jax.build.cuda, cudnn=jax.build.cudnn
        )


def _left_to_the_resolver(stack: Stack, catalog: Catalog) -> Iterator[Message]:
    known = {*GOAL_OF_PACKAGE, *catalog.finetuning[-1].packages}
    for name, pin in stack.wish.pins.items():
        by_release = name in LIBRARIES and name not in GOAL_OF_PACKAGE
        is_known = releases_of(name, pin) if by_release else name in known
        if not is_known and cuda_major_of(name) is None:
            yield msg("advice.pin-left-to-uv", name=name, version=pin)


def _remarks(stack: Stack, catalog: Catalog) -> Iterator[Message]:
    yield from _left_to_the_resolver(stack, catalog)
    card, torch, triton = stack.target.card, stack.torch, stack.triton
    newest = catalog.torch[-1]
    if stack.wish.python:
        rows = {"torch": newest.python} if torch else {}
        rows |= {"jax": catalog.jax[-1].python} if stack.jax else {}
        for name, span in rows.items():
            if name not in stack.wish.pins and stack.python not in python_range(*span):
                yield msg("advice.python-limits", python=stack.python, name=name, needed=span[0])
    if not (torch and card) or "torch" in stack.wish.pins or torch.series == newest:
        return
    if triton and not at_least(card.capability, catalog.triton[-1].supported_from):
        yield msg("advice.triton-holds-torch", torch=torch.patch.version, card=card.name)
    elif triton and stack.target.system == "windows":
        yield msg("advice.triton-windows-holds-torch", torch=torch.patch.version)
