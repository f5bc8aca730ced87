"""One round of propagation with Polars and sparse_dot_topn: peer_polars.py LABELS EDGES OUT"""

import json
import sys

import numpy as np
import polars as pl
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

THREADS, PROFILE, TOP = 2, 100, 10


def shares(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """Divides each row by its sum, in place."""
    totals = np.asarray(matrix.sum(axis=1)).ravel()
    matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
    return matrix


def main(labels_path: str, edges_path: str, out: str) -> None:
    item, label, query = (pl.Categorical(pl.Categories(name)) for name in ("item", "label", "query"))
    labels = pl.read_csv(labels_path, separator="\t", quote_char=None, schema={"item": item, "label": label})
    schema = {"query": query, "item": item, "weight": pl.Float32()}
    edges = pl.read_csv(edges_path, separator="\t", quote_char=None, schema=schema)

    example, label_id = (labels[column].to_physical().to_numpy() for column in ("item", "label"))
    query_id, item_id, weight = (edges[column].to_physical().to_numpy() for column in schema)
    items, queries = int(max(example.max(), item_id.max())) + 1, int(query_id.max()) + 1
    truth = sparse.csr_matrix((np.ones(len(example), np.float32), (example, label_id)), (items, label_id.max() + 1))
    known = (np.diff(truth.indptr) > 0)[item_id]
    to_examples = sparse.csr_matrix((weight[known], (query_id[known], item_id[known])), (queries, items))
    from_others = sparse.csr_matrix((weight[~known], (item_id[~known], query_id[~known])), (items, queries))

    profiles = sp_matmul_topn(shares(to_examples), truth, PROFILE, n_threads=THREADS)
    scores = sp_matmul_topn(shares(from_others), profiles, TOP, sort=True, n_threads=THREADS).tocoo()
    columns = {
        "item": pl.Series(scores.row, dtype=pl.UInt32).cat.to(item),
        "label": pl.Series(scores.col, dtype=pl.UInt32).cat.to(label),
        "score": scores.data,
    }
    pl.DataFrame(columns).write_csv(out, separator="\t", quote_style="never")
    print(json.dumps({"labels": scores.nnz}))


if __name__ == "__main__":
    main(*sys.argv[1:])
