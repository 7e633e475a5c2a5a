import errno
import os
import shutil

import pytest

from symnef import SymnefError
from symnef.runtime.file_access import read_text, replacing, require_apart, require_writable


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


def write(path, content=b"new"):
    with replacing(path) as stream:
        stream.write(content)


@pytest.mark.parametrize("content", [b"", b"a", b"a longer text"])
def test_every_name_of_a_file_gets_the_result(tmp_path, content):
    (tmp_path / "a").write_text("old")
    os.link(tmp_path / "a", tmp_path / "b")
    write(tmp_path / "a", content)
    assert (tmp_path / "b").read_bytes() == content
    with pytest.raises(SymnefError, match="named twice"):
        require_apart([str(tmp_path / "a")], [str(tmp_path / "b")])


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch, is_linked):
    def fill(source, target):
        target.write(source.read(2))
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a").write_text("old")
    if is_linked:
        os.link(tmp_path / "a", tmp_path / "b")
    monkeypatch.setattr(shutil, "copyfileobj", fill)
    with pytest.raises(SymnefError, match="No space"):
        write(tmp_path / "a", b"a longer text")
    assert (tmp_path / "a").read_text() == "old"


def test_a_file_of_another_owner_is_written_in_place(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    (path := tmp_path / "shared").write_text("the old text")
    before = path.stat().st_ino
    monkeypatch.setattr(os, "chown", refuse)
    write(path)
    assert (path.read_text(), path.stat().st_ino, os.listdir(tmp_path)) == (
        "new",
        before,
        ["shared"],
    )


@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_descriptor_keeps_its_place(tmp_path, mode):
    with open(tmp_path / "log", mode + "b", buffering=0) as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"old ")
        write(f"/dev/fd/{log.fileno()}", b"1 ")
        write(tmp_path / "link", b"2 ")
        log.write(b"end")
    assert (tmp_path / "log").read_text() == "old 1 2 end"


def test_a_descriptor_that_is_for_reading_or_closed_is_refused(tmp_path):
    (tmp_path / "input").write_text("old")
    with open(tmp_path / "input") as source, pytest.raises(SymnefError, match="not open for"):
        write(path := f"/dev/fd/{source.fileno()}")
    with pytest.raises(SymnefError, match="not open for writing"):
        write(path)
    assert (tmp_path / "input").read_text() == "old"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("loop", "symbolic links"),
        ("loop/a", "symbolic links"),
        ("file/a", "Not a directory"),
        ("new/", "a folder"),
        ("absent/a", "does not exist"),
        ("a" * 300, "too long"),
    ],
)
def test_places_that_cannot_be_written(tmp_path, name, cause):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "file").touch()
    with pytest.raises(SymnefError, match=cause):
        require_writable(f"{tmp_path}/{name}")


def test_a_device_may_be_named_twice(cli):
    options = ["--set", "n=3", "--set", "lambda=1", "-o", os.devnull, "--labels", os.devnull]
    assert cli("sample", "wigner", *options).exit_code == 0
