"""cleanlab's quality of each pair's being known or not: `peer_cleanlab.py PAIRS.npz QUALITY.npy`.

A matrix of all items and labels would not fit in memory, so the pairs stand in as the items of one class. Each
pair's score depends on its own probability alone, so it is the same.
"""

import sys

import numpy as np
from cleanlab.multilabel_classification.rank import get_label_quality_scores_per_class

pairs = np.load(sys.argv[1])
labels = [[0] if is_known else [1] for is_known in pairs["is_known"]]
probabilities = np.stack([pairs["probability"], 1 - pairs["probability"]], axis=1)
np.save(sys.argv[2], np.asarray(get_label_quality_scores_per_class(labels, probabilities))[:, 0])
