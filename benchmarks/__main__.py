"""python -m benchmarks [NAME ...]: every benchmark, or those named, each in its own process."""

import subprocess
import sys

from benchmarks.measuring import hardware

NAMES = (
    "fitting predicting scaling threads command_line accuracy c45 "
    "pictures explaining exports cluster"
)

print(hardware())
for name in sys.argv[1:] or NAMES.split():
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
