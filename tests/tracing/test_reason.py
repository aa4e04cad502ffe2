import pytest

from studio.tracing.reason import reason
from studio.tracing.result import Verdict, Verification


@pytest.mark.parametrize("slight", [False, True])
def test_a_mismatch_never_rules_out_a_copied_mark_nor_accuses(slight):
    """A clear mark on other speech can be slight too, when the mark brings a trace of its own speech along."""
    words = reason(Verification(None, None, Verdict.CONTENT_MISMATCH, ""), slight=slight, exported=False)
    assert "mark may have been copied" in words
    assert words.endswith("It is no evidence against that user.")
