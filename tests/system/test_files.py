import os
from concurrent.futures import ThreadPoolExecutor

from wizard.system.files import DRAFT, write_atomically


def test_writers_of_one_file_do_not_trip_each_other(tmp_path):
    path, versions = tmp_path / "shared.pem", [bytes([number]) * 5000 for number in range(80)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda data: write_atomically(path, data), versions))
    assert path.read_bytes() in versions and list(tmp_path.iterdir()) == [path]


def test_only_the_draft_of_a_writer_that_has_gone_is_removed(tmp_path):
    killed, living = (tmp_path / f".a[1].txt.1-{pid}.{DRAFT}" for pid in (99999999, os.getpid()))
    for draft in (killed, living):
        draft.touch()
    write_atomically(tmp_path / "a[1].txt", b"")
    assert (killed.exists(), living.exists()) == (False, True)
