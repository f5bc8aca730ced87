"""Writes seeded, synthetic data: a click graph with texts, the shapes that hurt, or a wiki's dumps."""

import argparse
import bz2
import gzip
import random
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in ("a", "e", "i", "o", "u", "an", "er")]
CHUNK = 200_000


def vocabulary(size: int) -> list[str]:
    def word(number: int) -> str:
        return SYLLABLES[number % len(SYLLABLES)] + (word(number // len(SYLLABLES)) if number >= len(SYLLABLES) else "")

    return [word(number) for number in range(size)]


def write(path: Path, parts: Iterable[pl.DataFrame]) -> None:
    with open(path, "wb") as out:
        for number, part in enumerate(parts):
            part.write_csv(out, separator="\t", quote_style="never", include_header=number == 0)


def clicks(folder: Path, scale: float, words: int, seed: int) -> None:
    """Items fall into topics, which have their own labels, queries and words. Scale 1 is the paper's size."""
    rng, examples, items = np.random.default_rng(seed), int(2.9e6 * scale), int(12e6 * scale)
    topics = max(int(40_000 * scale), 4)
    topic_of, spelling = (topics * rng.random(items) ** 1.5).astype(np.int64), pl.Series(vocabulary(400_000))

    def draw(count: int, mean: float, own: int, shared: int, share: float) -> Iterator[pl.DataFrame]:
        """Pairs of an item and one of its topic's `own` things or, for a `share` of them, one of the `shared`."""
        step = int(CHUNK * 10 / mean)
        for start in range(0, count, step):
            item = np.arange(start, min(start + step, count))
            item = np.repeat(item, 1 + rng.negative_binomial(2, 2 / (mean + 1), len(item)))
            skew, is_shared = rng.random(len(item)), rng.random(len(item)) < share
            thing = np.where(is_shared, shared**skew, shared + topic_of[item] * own + own * skew**3).astype(np.int64)
            yield pl.DataFrame({"item": item, "thing": thing, "weight": rng.zipf(2.0, len(item)).clip(1, 10**6)})

    url, thing = pl.format("https://example.org/page/{}", "item").alias("item"), pl.col("thing")
    labels = draw(examples, 4, 40, int(2e5 * scale) + 10, 0.3)
    write(folder / "labels.tsv", (part.select(url, label=pl.format("Category {}", thing)) for part in labels))
    edges = draw(items, 8.3, 400, int(4e6 * scale) + 10, 0.1)
    write(folder / "edges.tsv", (part.select(url, "weight", query=pl.format("search for {}", thing)) for part in edges))
    if words:
        spelled = pl.lit(spelling).gather(thing % len(spelling)).alias("text")
        texts = (part.select(url, spelled) for part in draw(items, words, 60, 100_000, 0.8))
        write(
            folder / "texts.tsv",
            (part.group_by("item", maintain_order=True).agg(pl.col("text").str.join(" ")) for part in texts),
        )


def shapes(folder: Path, size: int) -> Iterator[Path]:
    """A folder for each shape that hurts, with `size` items of which a tenth are examples."""
    item = pl.int_range(size, eager=True).alias("item").to_frame()
    usual_edges = item.with_columns(query=pl.col("item") % (size // 50))
    usual_labels = item.head(size // 10).with_columns(label=pl.col("item") % (size // 50))
    crowded = item.head(size // 10).select(label=-1 - pl.col("item"), item=pl.lit(0, pl.Int64)).select("item", "label")
    constant = pl.lit(-1, pl.Int64)
    for name, labels, edges in [
        ("one query on every item", usual_labels, pl.concat([usual_edges, item.with_columns(query=constant)])),
        ("one label on every item", pl.concat([usual_labels, usual_labels.with_columns(label=constant)]), usual_edges),
        ("one item with most labels", pl.concat([usual_labels, crowded]), usual_edges),
        ("identical items", usual_labels, item.with_columns(query=constant)),
    ]:
        (folder / name).mkdir(parents=True, exist_ok=True)
        write(folder / name / "labels.tsv", [labels])
        write(folder / name / "edges.tsv", [edges])
        yield folder / name


def wiki(folder: Path, pages: int = 350_000) -> None:
    """Pages XML and a categorylinks table of over 2 GB each, with markup about as dense as Wikipedia's."""
    rng, words = random.Random(0), vocabulary(50_000)

    def prose(length: int) -> str:
        return " ".join(words[int(len(words) ** rng.random()) - 1] for _ in range(length))

    def title(page: int) -> str:
        return f"{words[page % len(words)].capitalize()} {words[page // len(words) + 500]}"

    def sentence(_: int) -> str:
        link = f"[[{title(rng.randrange(pages + pages // 20))}{rng.choice(['', '|' + prose(2)])}]]"
        cited = f"&lt;ref&gt;{{{{cite web|url=http://example.org/{prose(1)}|title={prose(6)}}}}}&lt;/ref&gt;"
        return f"{prose(9)} {link} {prose(8)} ''{prose(2)}''.{cited * (rng.random() < 0.3)} "

    sentences = list(map(sentence, range(200_000)))

    def page(number: int) -> str:
        text = (
            "".join(rng.choices(sentences, k=rng.randrange(100))) + f"[[Category:{title(rng.randrange(pages // 3))}]]"
        )
        redirect, text = (f'<redirect title="{title(number - 1)}" />', "") if number % 5 == 4 else ("", text)
        head = f"<title>{title(number)}</title>\n<ns>0</ns>\n<id>{number + 1}</id>\n{redirect}"
        return f"<page>\n{head}<revision>\n<id>{number}</id>\n<text>{text}</text>\n</revision>\n</page>\n"

    def xml() -> Iterator[bytes]:
        yield b"<mediawiki>\n<siteinfo><case>first-letter</case></siteinfo>\n"
        yield from ("".join(map(page, range(start, start + 100))).encode() for start in range(0, pages, 100))
        yield b"</mediawiki>\n"

    def sql(table: str, columns: str, inserts: Iterable[Iterable[str]]) -> Iterator[bytes]:
        yield (
            f"CREATE TABLE `{table}` (\n" + "".join(f"  `{name}` blob,\n" for name in columns.split()) + ");\n"
        ).encode()
        yield from (f"INSERT INTO `{table}` VALUES ({'),('.join(rows)});\n".encode() for rows in inserts)

    def pack(name: str, parts: Iterator[bytes]) -> None:
        with open(folder / name, "wb") as out, ThreadPoolExecutor(2) as pool:
            while some := list(islice(parts, 16)):
                out.writelines(
                    pool.map(bz2.compress if name.endswith("bz2") else lambda part: gzip.compress(part, 4), some)
                )

    titles = [title(number).replace(" ", "_") for number in range(pages)]
    row = "{},'{}','{}','2026-01-{:02} 12:{:02}:00','','uppercase','page'".format
    members = (
        (
            row(n // 85 + 1, rng.choice(titles), titles[n // 85].upper(), n % 28 + 1, n % 59)
            for n in range(start, start + 5000)
        )
        for start in range(0, 85 * pages, 5000)
    )
    columns = "cl_from cl_to cl_sortkey cl_timestamp cl_sortkey_prefix cl_collation cl_type"
    pack("categorylinks.sql.gz", sql("categorylinks", columns, members))
    rows = [(f"{number + 1},0,'{title}',0" for number, title in enumerate(titles))]
    pack("page.sql.gz", sql("page", "page_id page_namespace page_title page_is_redirect", rows))
    pack("pages.xml.gz", xml())
    pack("pages.xml.bz2", xml())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["clicks", "wiki"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=0.1, help="1 gives 2.9M examples and 100M edges")
    parser.add_argument("--words", type=int, default=0, help="the mean length of a text; 0 gives no texts")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    wiki(given.folder) if given.kind == "wiki" else clicks(given.folder, given.scale, given.words, given.seed)
