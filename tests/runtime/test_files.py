import pytest

from symnef import SymnefError
from symnef.runtime.files import read_text, replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "table.tex"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_link_and_its_mode_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    with replacing(link) as stream:
        stream.write(b"new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")
    assert target.stat().st_mode & 0o777 == 0o640


def test_text_as_windows_saves_it(tmp_path):
    path = tmp_path / "draft.txt"
    path.write_bytes("μ = 1\r\n".encode("utf-8-sig"))
    assert read_text(path) == "μ = 1\n"
    path.write_bytes("μ = 1".encode("utf-16"))
    with pytest.raises(SymnefError, match="UTF-8"):
        read_text(path)
