import platform

import pytest

from wizard.system.wheel_index import has_wheel, list_files

HERE = f"manylinux2014_{platform.machine()}"
WHEEL = "torch-2.7.1+cu126-py3-none-any.whl"


@pytest.mark.parametrize(
    ("tag", "python", "platforms", "suits"),
    [
        (f"cp312-cp312-{HERE}", "3.12", (), True),
        (f"cp312-cp312-linux_{platform.machine()}", "3.12", (), True),
        (f"cp39-abi3-{HERE}", "3.12", (), True),
        (f"cp38-none-{HERE}", "3.8", (), True),
        (f"cp37-cp37m-{HERE}", "3.7", (), True),
        (f"cp313-cp313t-{HERE}", "3.13", (), False),
        (f"cp311-cp311-{HERE}", "3.12", (), False),
        (f"cp312-cp312-manylinux_2_99_{platform.machine()}", "3.12", (), False),
        ("cp312-cp312-win_amd64", "3.12", (), False),
        ("cp312-cp312-win_amd64", "3.12", ("win_amd64",), True),
        (f"cp312-cp312-{HERE}", "3.12", ("win_amd64",), False),
    ],
)
def test_a_wheel_is_judged_for_this_system_or_a_named_one(tag, python, platforms, suits):
    files = ["notes.whl", "torch-2.7.1+cpu-py3-none-any.whl", f"torch-2.7.1+cu126-{tag}.whl"]
    assert has_wheel(files, "torch", "2.7.1+cu126", python, platforms) is suits


@pytest.mark.parametrize("host", ["", "localhost"])
def test_a_folder_of_wheels_is_listed(tmp_path, host):
    (folder := tmp_path / "강의 wheels").mkdir()
    (folder / WHEEL).touch()
    assert list_files(folder.as_uri().replace("//", f"//{host}", 1)) == [WHEEL]


@pytest.mark.real
def test_wheels_on_a_windows_share_are_listed(wine):
    # Wine shows this folder as the share \\lab\files.
    folder = wine.prefix / "dosdevices" / "unc" / "lab" / "files" / "our wheels"
    folder.mkdir(parents=True)
    (folder / WHEEL).touch()
    script = (
        "import sys; from pathlib import Path; from wizard.system.wheel_index import list_files\n"
        "print(*list_files(Path(sys.argv[1]).as_uri()))"
    )
    assert wine.python("-c", script, r"\\lab\files\our wheels").stdout.strip() == WHEEL
