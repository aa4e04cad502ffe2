"""Install the last commit from a wheel and from a git URL, and use each: python packaging/check_install.py [FOLDER]

FOLDER, outside the checkout, gets the environment, the wheel and the screenshots. A second run in the same folder
keeps the dependencies, and replaces only the studio.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from trial import ROOT, expect, trial_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = (parser.parse_args().folder or Path(tempfile.mkdtemp(prefix="trinimark-install-"))).resolve()
    expect(not folder.is_relative_to(ROOT), f"{folder} lies outside the checkout")
    programs, wheels, url = folder / "environment" / "bin", folder / "wheel", f"git+{ROOT.as_uri()}"
    if not programs.exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)

    def pip(*words: str | Path) -> None:
        subprocess.run([programs / "python", "-m", "pip", "--quiet", *words], cwd=folder, check=True)

    shutil.rmtree(wheels, ignore_errors=True)
    pip("wheel", "--no-deps", "--wheel-dir", wheels, url)
    for name, source in {"wheel": next(wheels.glob("*.whl")), "git": url}.items():
        print(f"Installing {source}", flush=True)
        pip("uninstall", "--yes", "trinimark-studio")
        pip("install", "--no-compile", source)
        with trial_of(programs / "trinimark") as trial:
            trial.check_first_steps(folder / f"{name}.png")


if __name__ == "__main__":
    main()
