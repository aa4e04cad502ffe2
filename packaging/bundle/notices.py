"""The third-party notices of a bundle, made from the list of files that went into it."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

Entry = tuple[str, str | None, str]
"""As PyInstaller lists a file: its name in the bundle, its source and its kind."""

_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.pyc?$)", re.IGNORECASE)
_PREFACE = """\
This folder holds the works named below, each under its own licence. A library under the LGPL is a separate file in
_internal, which you may replace with a build of your own. Each section says where its work's source is found."""
# Libraries that wheels carry without saying so in their metadata, by the start of their files' names.
_UNDER_THE_GPL = {
    ("libx264", "libx265"): "x264 and x265, which PyAV's FFmpeg links to, are under the GPL 2 or later. That FFmpeg is "
    "under version 3 of the LGPL, so PASSING THIS FOLDER ON IS SUBJECT TO THE GPL 3, whose text is at the end. Their "
    "source is at https://code.videolan.org/videolan/x264 and https://bitbucket.org/multicoreware/x265_git.",
    ("libgfortran", "libgomp", "libgcc", "libstdc++"): "GCC's run-time libraries are under the GPL 3 with the GCC "
    "Runtime Library Exception, which allows them in a program of any licence. Their source is at https://gcc.gnu.org.",
    ("libgmp", "libhogweed", "libnettle", "libunistring"): "GMP, Nettle and libunistring offer a choice between the "
    "GPL and the LGPL 3, and are used under the LGPL 3. Their source is at https://ftp.gnu.org/gnu.",
}
_ALWAYS_GPL = """\
The program's loader, from PyInstaller, is under the GPL 2 or later, with an exception that allows it in a program of
any licence. Qt offers a choice, and is used under the LGPL 3. Piper and readline, both under the GPL, are left out."""
# What a package's own metadata does not say.
_REMARKS = {
    "av": "It carries FFmpeg (https://ffmpeg.org) under the LGPL 3; see also 'What is under the GPL' above. The "
    "recipes that name each library's source are at https://github.com/PyAV-Org/pyav-ffmpeg.",
    "pesq": "PESQ is ITU-T P.862, whose owners restrict its use and redistribution. DO NOT PASS THIS FOLDER ON.",
    "pyinstaller": "Only its loader and start-up hooks are here. Its licence allows them in a program of any licence.",
    "pyside6_essentials": "It carries Qt. Both are used under the LGPL 3, and their source is at "
    "https://download.qt.io. Qt's own third-party code is listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html.",
    "soundfile": "It carries libsndfile (https://github.com/libsndfile/libsndfile) under the LGPL 2.1.",
    "soxr": "It and libsoxr, which it carries, are under the LGPL 2.1.",
}


def write_notices(path: Path, entries: Sequence[Entry], root: Path) -> None:
    """`root` is the checkout that the bundle was made from."""
    sources = {os.path.realpath(source): kind for _, source, kind in entries if source and kind != "SYMLINK"}
    packages = {"pyinstaller": distribution("pyinstaller")}
    unclaimed = {source for source, kind in sources.items() if kind == "BINARY"}
    for package in distributions():
        if used := sources.keys() & {os.path.realpath(file.locate()) for file in package.files or ()}:
            packages[package.name.lower()] = package
            unclaimed -= used
    packages.pop("trinimark-studio", None)

    sections = [
        ("Third-party notices for TriniMark Studio", _PREFACE),
        ("What is under the GPL", _gpl_parts({Path(source).name for source in sources})),
        ("The models' training data", _credits(root)),
        (f"Python {platform.python_version()}", _python_licence()),
        *(_package_section(package) for _, package in sorted(packages.items())),
        *_system_sections(sorted(unclaimed)),
        *((text.stem, _read(text)) for text in sorted(Path(__file__).with_name("licences").iterdir())),
    ]
    path.write_text("".join(f"{'=' * 80}\n{title}\n\n{text.strip()}\n\n" for title, text in sections), "utf-8")


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace")


def _gpl_parts(files: set[str]) -> str:
    found = {
        terms: sorted(file for file in files if file.startswith(starts)) for starts, terms in _UNDER_THE_GPL.items()
    }
    return "\n\n".join(
        [*(f"{terms}\nFiles: {', '.join(names)}" for terms, names in found.items() if names), _ALWAYS_GPL]
    )


def _credits(root: Path) -> str:
    cards = [json.loads(card.read_bytes()) for card in sorted(root.glob("models/*/card.json"))]
    return "\n".join(dict.fromkeys(credit for card in cards for credit in card["credits"]))


def _python_licence() -> str:
    homes = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return next(_read(file) for home in homes if (file := Path(home, "LICENSE.txt")).exists())


def _package_section(package: Distribution) -> tuple[str, str]:
    facts, files = package.metadata, [Path(file.locate()) for file in package.files or ()]
    classified = [line.rpartition(" :: ")[2] for line in facts.get_all("Classifier", []) if line.startswith("License")]
    lines = [
        f"Licence: {facts.get('License-Expression') or facts.get('License') or ', '.join(classified) or 'see below'}",
        *facts.get_all("Home-page", []),
        *facts.get_all("Project-URL", []),
    ]
    if carried := [file.name for file in files if file.parent.name.endswith((".libs", ".dylibs"))]:
        lines.append(f"Libraries: {', '.join(carried)}")
    lines.append(_REMARKS.get(package.name.lower(), ""))
    texts = {_read(file): file.name for file in files if _LICENCE_FILE.match(file.name) and file.is_file()}
    lines += [f"--- {name}\n\n{text}" for text, name in texts.items()]
    return f"{package.name} {package.version}", "\n".join(lines)


def _system_sections(libraries: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Libraries that no Python package brought. Only Debian and its kin can be asked for their licences."""
    by_owner = defaultdict(list)
    for library in map(Path, libraries):
        by_owner[_debian_package(library)].append(library.name)
    if others := by_owner.pop(None, None):
        yield "Other libraries, from Python or from the system that built this folder", "\n".join(others)
    for owner, names in sorted(by_owner.items()):
        notice = Path("/usr/share/doc", owner, "copyright")
        text = _read(notice) if notice.exists() else "The system that built this folder kept no notice for it."
        yield f"{owner} (system package)", f"Libraries: {', '.join(names)}\nSource: apt-get source {owner}\n\n{text}"


def _debian_package(library: Path) -> str | None:
    if not shutil.which("dpkg-query"):
        return None
    # With /usr merged, the package may know the file as /lib/... or as /usr/lib/...
    places = [str(library), str(library).removeprefix("/usr")]
    found = subprocess.run(["dpkg-query", "--search", *places], capture_output=True, text=True, check=False)
    return found.stdout.partition(":")[0] or None
