import pytest

from wizard.cli.main import main


@pytest.mark.parametrize("start", ["", "2.", "2.7.1.post"])
def test_a_version_of_thousands_of_digits_is_bad_input(start, capsys):
    assert main(["needs", f"torch=={start}{'9' * 5000}"]) == 2
    said = capsys.readouterr().err
    assert f"torch=={start}999" in said and len(said) < 500
