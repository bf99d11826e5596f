import pytest

from kibitz import shell

WORDS = ["kibitz", r"agent:C:\runs\first", r"C:\My Games\a.grim", "Ann's", "a&b", "#1", ""]


@pytest.mark.parametrize("is_windows", [False, True])
def test_a_command_is_read_back_as_it_was_written(is_windows, monkeypatch):
    monkeypatch.setattr(shell, "_IS_WINDOWS", is_windows)
    assert shell.split(shell.join(WORDS)) == WORDS
    with pytest.raises(ValueError, match="quotation"):
        shell.split('bot "open')


def test_windows_gets_double_quotes_and_plain_backslashes(monkeypatch):
    monkeypatch.setattr(shell, "_IS_WINDOWS", True)
    assert shell.join(WORDS[1:5]) == r'''agent:C:\runs\first "C:\My Games\a.grim" "Ann's" "a&b"'''
