"""Plans for machines with cards that are kept from us, or with no compiler."""

import pytest
from msgspec.structs import replace

from tests.machines import machine, plan
from wizard.machine.model import Tool


def with_unlisted(listed, unlisted, driver="580.178.04"):
    seen = machine(listed, driver=driver)
    return replace(seen, gpus=seen.gpus + machine(unlisted, driver=None).gpus)


@pytest.mark.parametrize(("listed", "kept"), [("GTX 1660", "RTX 4090"), ("H100, H100", "H100")])
def test_a_card_that_a_container_hides_is_not_planned_for(listed, kept):
    planned = plan(with_unlisted(listed, kept), "torch")
    assert planned.gpu == 0 and "CUDA_VISIBLE_DEVICES" not in planned.environments[0].variables


def test_a_card_that_the_driver_is_too_old_for_still_is():
    planned = plan(with_unlisted("GTX 1660", "RTX 5070", "550.54"), "torch")
    assert (planned.gpu, planned.driver.action) == (1, "update")


@pytest.mark.parametrize(
    ("system", "goal", "torch", "is_off"),
    [
        ("linux", "lora", "2.14.1", True),
        ("wsl", "torch", "2.13.0", True),
        ("linux", "triton", "2.14.1", False),
        ("linux", "torch", "2.15.0", False),
        ("windows", "torch", "2.14.1", False),
    ],
)
def test_plain_torch_never_depends_on_a_compiler(system, goal, torch, is_off):
    (environment,) = plan(machine("RTX 3060", system), goal, f"torch=={torch}").environments
    assert ("TORCH_DISABLE_NATIVE_JIT" in environment.variables) == is_off


@pytest.mark.parametrize(
    ("goals", "compilers", "is_told"),
    [("triton", (), True), ("triton", (Tool("gcc", "gcc"),), False), ("triton,cuda", (), False)],
)
def test_triton_s_need_of_a_compiler_is_told_before_the_download(goals, compilers, is_told):
    notes = plan(machine("RTX 3060", compilers=compilers), goals).notes
    assert any(note.text.id == "advice.triton-needs-compiler" for note in notes) == is_told
