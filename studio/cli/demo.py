"""`demo`."""

import tempfile
from pathlib import Path

import click

from studio.cli.batch import progress_bar
from studio.cli.session import Session, pass_session
from studio.cli.text import say
from studio.cli.window import run_window

_USERS = ("alice", "bob", "carol")
_ATTACKS = ("trim", "noise:snr_db=15", "mp3:kbps=32")


@click.command()
@click.option("--window", is_flag=True, help="Open the window on the temporary workspace instead.")
@pass_session
def demo(session: Session, window: bool) -> None:
    """Synthesize a sample, damage it and trace it.

    All of it happens in a temporary workspace; yours is not touched.
    """
    # Removed when the context closes, which is after the studio, opened later, has let go of its files.
    folder = Path(click.get_current_context().with_resource(tempfile.TemporaryDirectory(prefix="trinimark-demo-")))
    session.workspace = folder / "workspace"
    session.studio.ensure_workspace().users.add(_USERS)
    if window:
        run_window(session, demo=True)
    else:
        _walk_through(session, folder)


def _walk_through(session: Session, folder: Path) -> None:
    from studio.attacks.chain import apply_chain, parse_step
    from studio.audio.samples import sample_clips
    from studio.audio.write import write_audio
    from studio.cli.verdicts import VerdictTable

    studio, user = session.studio, _USERS[0]
    title, sample = next(iter(sample_clips().items()))
    marked, damaged, unmarked = files = [folder / name for name in (f"{user}.wav", "damaged.wav", "unmarked.wav")]
    say(f"1. Enrolled {', '.join(_USERS)} in a temporary workspace.")
    say(f"2. Synthesizing the sample {title} for {user}, and once more without a mark.")
    with progress_bar(marked.name) as progress:
        clip = studio.synthesize(sample, user=user, progress=progress)
    clip.save(marked)
    write_audio(studio.synthesize_plain(sample), unmarked)
    say(f"3. Damaging {user}'s clip: {' > '.join(_ATTACKS)}.")
    write_audio(apply_chain(clip.audio, [parse_step(step) for step in _ATTACKS]), damaged)
    say("4. Verifying all three, without saying whose they are.")
    say("")
    table = VerdictTable(session, [file.name for file in files])
    for file in files:
        table.add(file.name, studio.verify(file))
    table.explain()
