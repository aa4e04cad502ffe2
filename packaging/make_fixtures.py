"""Make a set of files that every later version must open and trace. Needs an editable install.

    python packaging/make_fixtures.py VERSION

It goes into tests/formats/VERSION, with throw-away keys and a public passphrase. See docs/formats.md.
"""

import argparse
import json
import shutil
import tempfile
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

from studio import Studio
from studio.attacks.chain import apply_chain, parse_step
from studio.audio.read import read_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.issuing.clip import Clip
from studio.models.card import DEFAULT_MODEL, read_card
from studio.models.weights import DECODER_FILE
from studio.paths import shipped
from studio.reporting.signing import choose_key, public_pem

SETS = Path(__file__).parents[1] / "tests" / "formats"
PASSPHRASE = "public test passphrase"
EXAMINER = "Test Examiner"
USERS = {"alice": "Alice", "bob": "Bob", "007": "", "zoë": "Zoë"}
REVOKED = "bob"
SHORT_S = 3
LARGEST_DECODER_BYTES = 100_000


def shorten(audio: Audio) -> Audio:
    return Audio(audio.samples[:, : SHORT_S * audio.rate], audio.rate)


def issue_with_the_default_model(studio: Studio, voices: list[Audio]) -> dict[str, Clip]:
    clips = {"synth": studio.synthesize(shorten(voices[0]), user="alice")}
    clips["mark"] = studio.mark(shorten(voices[1]), user=REVOKED)
    studio.workspace.users.revoke(REVOKED)
    studio.workspace.keys.rotate()
    clips["note"] = studio.synthesize(shorten(voices[2]), user="zoë", bps=500, note="Draft 3 for Zoë")
    clips["rebuilt"] = studio.synthesize(voices[0], user="007")
    return {f"{DEFAULT_MODEL}-{name}.flac": clip for name, clip in clips.items()}


def issue_with_the_other_models(studio: Studio, voices: list[Audio]) -> dict[str, Clip]:
    clips = {}
    for card in (read_card(folder) for folder in sorted(shipped("models").iterdir())):
        if not card.default:
            clips[f"{card.name}-synth.flac"] = studio.synthesize(shorten(voices[0]), user="alice", model=card.name)
        if card.can_mark and not card.default:
            clips[f"{card.name}-mark.flac"] = studio.mark(shorten(voices[1]), user="007", model=card.name)
    return clips


def save(clips: dict[str, Clip]) -> dict[str, dict]:
    """Returns what tracing each file must give, from what was issued and never from what `verify` says."""
    expected = {}
    for name, clip in clips.items():
        path, rebuilt = Path("clips", name), name.endswith("-rebuilt.flac")
        if rebuilt:
            write_audio(apply_chain(clip.audio, [parse_step("remel")]), path)
        else:
            clip.save(path)
        expected[path.as_posix()] = asdict(clip.record) | {"note": clip.note, "rebuilt": rebuilt}
    return expected


def fill_current_folder() -> None:
    """Paths are relative, since the report and the audit log record them."""
    voices = [read_audio(path) for path in sample_clips().values()]
    with Studio.open("workspace") as studio:
        for user, name in USERS.items():
            studio.add_user(user, name)
        early = save(issue_with_the_default_model(studio, voices))
        result = studio.verify(min(early))
        studio.write_report([result], "report.pdf", case="Formats", examiner=EXAMINER, passphrase=PASSPHRASE)
        public_key = choose_key(studio.workspace, EXAMINER, PASSPHRASE, None).public_key()
        Path("examiner.pem").write_text(public_pem(public_key), "ascii")
        # Before the papers' models are used, or both files would hold their large decoders.
        studio.backup("workspace.backup", PASSPHRASE)
        studio.export("workspace.export", PASSPHRASE)
        late = save(issue_with_the_other_models(studio, voices))
        contents = {
            "passphrase": PASSPHRASE,
            "examiner": EXAMINER,
            "summary": asdict(studio.summary()),
            "users": [asdict(user) for user in studio.workspace.users.page()],
            "clips": early,
            "clips_after_the_backup": late,
        }
    Path("contents.json").write_text(json.dumps(contents, indent=1, ensure_ascii=False) + "\n", "utf-8")
    for decoder in Path("workspace").rglob(DECODER_FILE):
        if decoder.stat().st_size > LARGEST_DECODER_BYTES:
            decoder.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("version")
    folder = SETS / parser.parse_args().version
    if folder.exists():
        parser.error(f"{folder} exists, and a set is never remade. Name a new version.")
    with tempfile.TemporaryDirectory() as scratch:
        with chdir(scratch):
            fill_current_folder()
        shutil.copytree(scratch, folder, ignore=shutil.ignore_patterns(".*"))


if __name__ == "__main__":
    main()
