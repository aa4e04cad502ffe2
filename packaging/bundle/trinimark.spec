"""Builds dist/trinimark-studio from this checkout: pyinstaller packaging/bundle/trinimark.spec [-- --pesq]"""

import argparse
import re
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata
from PySide6.QtGui import QImage

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
NAME = "trinimark-studio"
ICON = ROOT / "resources" / "icons" / "app.svg"
# Of Linux's libraries, only those that a desktop may lack. The rest must match the host's drivers and settings.
FOR_PYTHON = ["libbz2*", "libcrypto*", "libffi*", "liblzma*", "libsqlite3*", "libssl*"]
FOR_QT = [f"libxcb-{part}.*" for part in ("cursor", "icccm", "image", "keysyms", "render-util", "util")]
# Torch's test programs and build tools, over 100 MB.
TORCH_TOOLS = r"torch/(test/|bin/(?!torch_shm_manager))"
# Under the GPL, and not needed: Piper, which typed text uses, and readline.
LEFT_OUT = ["piper_tts", "onnxruntime", "huggingface_hub", "readline"]
# Libraries import these where they happen to be installed.
UNUSED = ["tkinter", "pytest", "hypothesis", "mypy", "triton", "PySide6.QtTest"]

sys.path.insert(0, str(HERE))
from notices import write_notices

parser = argparse.ArgumentParser()
parser.add_argument("--pesq", action="store_true", help="include PESQ, for a bundle that is not passed on")
with_pesq = parser.parse_args().pesq

files = [path.relative_to(ROOT) for path in (ROOT / "studio").rglob("*.*") if "__pycache__" not in path.parts]
modules = [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in files if path.suffix == ".py"]
analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    # Schemes, vocoders and attacks are imported by the names in their tables, which PyInstaller cannot follow.
    hiddenimports=modules,
    # A Python that brings its own Expat needs that one. PyInstaller would take the older one that Qt's fonts link to.
    binaries=[(str(path), ".") for path in Path(sys.base_prefix, "lib").glob("libexpat.so.1")],
    datas=[
        *((str(ROOT / path), str(path.parent)) for path in files if path.suffix != ".py"),
        *((str(ROOT / folder), f"studio/_data/{folder}") for folder in ("models", "resources")),
        *copy_metadata(NAME),
    ],
    excludes=[*LEFT_OUT, *UNUSED, *([] if with_pesq else ["pesq"])],
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
)
analysis.exclude_system_libraries([*FOR_PYTHON, *FOR_QT])
contents = [
    entry for entry in analysis.binaries + analysis.datas if not re.match(TORCH_TOOLS, Path(entry[0]).as_posix())
]

picture = Path(workpath, "icon.png")
QImage(str(ICON)).save(str(picture))
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    # A bundle ignores PYTHONIOENCODING, by which a run's log is UTF-8 on every system.
    [("X utf8", None, "OPTION")],
    exclude_binaries=True,
    name="trinimark",
    **({"icon": str(picture), "hide_console": "hide-early"} if sys.platform == "win32" else {}),
)
folder = Path(COLLECT(program, contents, name=NAME).name)

write_notices(folder / "THIRD-PARTY-NOTICES.txt", [*analysis.pure, *contents], ROOT)
shutil.copy(ICON, folder / f"{NAME}.svg")
if sys.platform == "linux":
    for name in (f"{NAME}.desktop", "add-to-menu"):
        shutil.copy(HERE / name, folder)
