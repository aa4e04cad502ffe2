import os

import pytest

from studio.files import whole_stream


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only a nameless file is linked")
def test_overwriting_succeeds_when_another_writer_comes_first_at_the_last_moment(tmp_path, monkeypatch):
    path, link = tmp_path / "decoder", os.link

    def link_after_a_rival(*paths, **options):
        path.write_bytes(b"theirs")
        link(*paths, **options)

    monkeypatch.setattr(os, "link", link_after_a_rival)
    with whole_stream(path, overwrite=True) as file:
        file.write(b"ours")
    assert [(one.name, one.read_bytes()) for one in tmp_path.iterdir()] == [("decoder", b"ours")]
