"""Backups and exports that are mangled, outside the encryption and inside it."""

import io
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio import Studio, StudioError
from studio.workspace import sealed
from tests.fuzzing import quick, with_bytes_changed

PASSPHRASE = "long enough"
briefly = settings(quick, max_examples=40)


@pytest.fixture(params=[sealed.BACKUP, sealed.EXPORT])
def file(request, workspace, tmp_path):
    with Studio.open(workspace.path) as studio:
        getattr(studio, request.param)(tmp_path / "file", PASSPHRASE)
    return tmp_path / "file"


def archive_of(file):
    plain = io.BytesIO()
    cipher, _ = sealed._unlock(PASSPHRASE, sealed._HEADER.unpack_from(file.read_bytes())[2])
    sealed._decrypt(io.BytesIO(file.read_bytes()), cipher, plain)
    return plain.read()


def resealed(file, archive):
    """As someone who knows the passphrase could."""
    header = sealed.read_sealed(file).header
    encryptor = sealed._unlock(PASSPHRASE, sealed._HEADER.unpack_from(header)[2])[0].encryptor()
    encryptor.authenticate_additional_data(header)
    return header + encryptor.update(archive) + encryptor.finalize() + encryptor.tag


def restores(content, beside):
    """Either way, it leaves a whole workspace or none, and nothing outside its folder."""
    with tempfile.TemporaryDirectory(dir=beside.parent) as name, Studio.open(Path(name, "new")) as studio:
        Path(name, "file").write_bytes(content)
        with suppress(StudioError):
            studio.restore(Path(name, "file"), PASSPHRASE)
            return studio.workspace.audit.check() > 0 and studio.workspace.users.count() == 2
        assert {path.name for path in Path(name).rglob("*")} <= {"file", "new", ".lock"}
        return False


@briefly
@given(st.data())
def test_any_change_to_the_file_restores_nothing(file, data):
    whole = file.read_bytes()
    changed = data.draw(with_bytes_changed(whole) | with_bytes_changed(whole[:60]).map(lambda head: head + whole[60:]))
    assert restores(changed, file) == (changed == whole)


@briefly
@given(st.data())
def test_a_mangled_archive_is_a_plain_error(file, data):
    archive = archive_of(file)
    changed = data.draw(with_bytes_changed(archive[:2000])) + archive[2000:]
    assert restores(resealed(file, changed), file) or changed != archive


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("../../outside", tarfile.REGTYPE),
        (".", tarfile.REGTYPE),
        ("workspace.db/inside", tarfile.REGTYPE),
        ("workspace.db", tarfile.REGTYPE),
        ("x" * 5000, tarfile.REGTYPE),
        ("é\0", tarfile.REGTYPE),
        ("link", tarfile.SYMTYPE),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_member_that_does_not_belong_is_refused(file, name, kind):
    archive, member = io.BytesIO(archive_of(file)), tarfile.TarInfo(name)
    member.type = kind
    with tarfile.open(fileobj=archive, mode="a") as appending:
        appending.addfile(member, io.BytesIO())
    assert not restores(resealed(file, archive.getvalue()), file)


def test_an_empty_archive_is_damage(file):
    assert not restores(resealed(file, bytes(10240)), file)
