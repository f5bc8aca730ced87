"""Times `Tagger` from the files that the command is given, without Python's start-up."""

import json
import sys
import time
from pathlib import Path

from scipy import sparse

from labelprune import Tagger

action, folder, start = sys.argv[1], Path(sys.argv[2]), time.perf_counter()
X = sparse.load_npz(folder / "X.train.npz")
if action == "fit":
    Tagger().fit(X, sparse.load_npz(folder / "Y.train.npz")).save(folder / "python.lp")
else:
    Tagger.load(folder / "python.lp").predict(X)
print(json.dumps({"seconds": time.perf_counter() - start}))
