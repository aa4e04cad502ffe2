"""The bundle's one program. It is `trinimark`, and it stands in for Python when the studio starts a child process."""

import multiprocessing
import runpy
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()
    module = "studio"
    # Training runs and the metrics are started as `sys.executable -P -m MODULE ...`.
    if sys.argv[1:3] == ["-P", "-m"]:
        module = sys.argv[3]
        del sys.argv[1:4]
    runpy.run_module(module, run_name="__main__")
