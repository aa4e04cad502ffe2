import codecs
import json

import pytest
from hypothesis import example, given

from studio.errors import ModelError
from studio.models.card import CARD_FILE, read_card, write_card
from studio.models.catalogue import find_model
from tests.fuzzing import quick, with_bytes_changed, with_one_value_changed

DATA = (find_model("groot-framegrad") / CARD_FILE).read_bytes()
CARD = json.loads(DATA)


@quick
@given(with_one_value_changed(CARD).map(json.dumps).map(str.encode) | with_bytes_changed(DATA))
@example(json.dumps(CARD | {"training": [{"stage": []}]}).encode())
def test_any_file_gives_a_usable_card_or_is_named(tmp_path, data):
    (tmp_path / CARD_FILE).write_bytes(data)
    try:
        card = read_card(tmp_path)
    except ModelError as error:
        assert str(tmp_path) in str(error)
    else:
        write_card(card, tmp_path)
        assert read_card(tmp_path).to_json() == card.to_json()
        assert read_card(tmp_path).has_trained_vocoder == card.has_trained_vocoder


def test_a_card_saved_by_notepad_is_the_same_card(tmp_path):
    (tmp_path / CARD_FILE).write_bytes(codecs.BOM_UTF8 + DATA.replace(b"\n", b"\r\n"))
    assert read_card(tmp_path) == read_card(find_model("groot-framegrad"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"format": 99, "fields": "of a later version"}', "needs a newer"),
        (DATA[:200], "not a valid model card"),
        (DATA + b" " * 2**20, "too large"),
    ],
    ids=["newer", "cut", "huge"],
)
def test_the_cause_is_given(tmp_path, data, cause):
    (tmp_path / CARD_FILE).write_bytes(data)
    with pytest.raises(ModelError, match=cause):
        read_card(tmp_path)
