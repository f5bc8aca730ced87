"""Times `tag` on a pandas DataFrame that is in memory, and saves its model."""

import json
import sys
import time
from pathlib import Path

import pandas as pd

from labelprune import tag

frame, folder, threads = pd.read_csv(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
start = time.perf_counter()
tagged = tag(frame, threads=threads)
print(json.dumps({"seconds": time.perf_counter() - start}))
folder.mkdir()
tagged.model.save(folder / "model.lp")
