"""Checks that each folder of src/ includes only from itself and from lower layers."""
import re
import sys
from pathlib import Path

LAYERS = [["base"], ["config", "profile", "hooks"], ["timer", "report", "tools"], ["arena"],
          ["runtime"], ["mpi", "kokkos", "fortran", "plugin", "cli"]]
LAYER = {folder: number for number, folders in enumerate(LAYERS) for folder in folders}

faults = []
for path in sorted(Path("src").glob("*/**/*.[ch]")):
    folder = path.parts[1]
    if folder not in LAYER:
        faults.append(f"{path}: src/{folder} has no layer")
        continue
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = re.match(r'\s*#\s*include\s*"([^/"]+)/', line)
        used = match[1] if match else folder
        if used == ".." or (used != folder and LAYER.get(used, -1) >= LAYER[folder]):
            faults.append(f"{path}:{number}: {folder} may not include from {used}")
sys.exit("\n".join(faults) or 0)
