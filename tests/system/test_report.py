import collections
import csv
import json
import subprocess

import pytest
from playwright.sync_api import expect

MARKUP = "</script><!--<img src=x onerror=alert(1)>"
LONG = "A heading that runs on -- " * 5 + "to its very end"
RENAMED = {
    "Featured pages": MARKUP,
    "Castles": "Françoise's_Straße",
    "Bridges": "Fiction -- 20th century",
    "Libraries": LONG,
}
PRUNING = ["--sources", "graph", "--rule", "prune"]


def rows(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def cells(page, table):
    """Each row's name, and its figures."""
    script = """rows => rows.map(row => [
        (row.querySelector('b') ?? row.cells[0]).textContent,
        ...[...row.querySelectorAll('td')].map(cell => cell.textContent.trim())])"""
    return page.locator(f"{table} tbody tr").evaluate_all(script)


def number(text):
    return float(text.replace(",", "").rstrip("%"))


@pytest.fixture(scope="module")
def tag(command, demo, tmp_path_factory):
    """Tags the demo's pages, of which every third is in a language whose texts say nothing."""
    inputs = tmp_path_factory.mktemp("inputs")
    labels = (demo / "labels.tsv").read_text()
    for old, new in RENAMED.items():
        labels = labels.replace(f"\t{old}\n", f"\t{new}\n")
    (inputs / "labels.tsv").write_text(labels)
    pages = rows(demo / "texts.tsv")
    foreign = {row["item"] for row in pages[::3]}
    texts = [f"{row['item']}\t{'Seite' if row['item'] in foreign else row['text']}" for row in pages]
    (inputs / "texts.tsv").write_text("\n".join(["item\ttext", *texts]))
    edges = [f"{row['query']}\t{row['item']}" for row in rows(demo / "edges.tsv") if row["item"] not in foreign]
    edges += [f"language:{'de' if row['item'] in foreign else 'en'}\t{row['item']}" for row in pages]
    (inputs / "edges.tsv").write_text("\n".join(["query\titem", *edges]))

    def run(*flags):
        folder = tmp_path_factory.mktemp("tagged")
        files = ["--labels", inputs / "labels.tsv", "--graph", inputs / "edges.tsv", "--texts", inputs / "texts.tsv"]
        (folder / "summary.json").write_text(command("tag", *files, *flags, "-o", folder, "--json"))
        return folder

    run.inputs = inputs
    return run


@pytest.fixture(scope="module")
def tagged(tag):
    return tag()


@pytest.fixture(scope="module")
def pruned(tag):
    return tag(*PRUNING, "--gamma", "0.9")


@pytest.fixture
def report(page, tagged):
    page.goto((tagged / "report.html").as_uri())
    return page


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_the_first_screen_says_how_good_it_is_in_plain_words(report, tagged, command):
    own = summary(tagged)["methods"][-1]
    headline = report.locator("h1").inner_text()
    assert f"{own['precision']:.0%} are right" in headline
    assert f"{own['recall']:.0%} of the true" in headline
    assert command("inspect", tagged / "model.lp").splitlines()[0] == headline
    header = report.locator("header")
    assert header.bounding_box()["height"] < 600
    for jargon in ["silence", "threshold", "micro-F1", "held-out", "gamma", "neighbours"]:
        assert jargon not in header.inner_text()
        assert jargon.lower() in report.locator("#method").inner_text().lower()
    assert report.locator("section").last.get_attribute("id") == "method"
    assert report.errors == []
    assert set(report.asked) <= {report.url}


def test_the_flag_for_nine_in_ten_gives_what_the_control_says(report, tag, tagged, demo, command):
    assert report.locator("#advice code").inner_text() == "--precision 0.9"
    slider = report.get_by_label("Move from more labels to surer labels")
    own = report.locator("#shown-flag").inner_text()
    assert own == f"--gamma {summary(tagged)['gamma']}"
    slider.press("End")
    for _ in range(4):
        if report.locator("#shown-flag").inner_text() != "--precision 0.9":
            slider.press("ArrowLeft")
    expect(report.locator("#shown-flag")).to_have_text("--precision 0.9")
    shown = {name: number(report.locator(f"#shown-{name}").inner_text()) for name in ["recall", "labelled"]}
    real = summary(tag("--precision", "0.9"))
    assert shown["recall"] == pytest.approx(100 * real["methods"][-1]["recall"], abs=3)
    assert shown["labelled"] == pytest.approx(100 * real["emitted"]["labelled"] / real["emitted"]["items"], abs=4)
    report.get_by_role("button", name="Back to this report's setting").press("Enter")
    expect(report.locator("#shown-flag")).to_have_text(own)


def test_every_label_is_found_with_its_record(report, tagged):
    given = collections.Counter(row["label"] for row in rows(tagged / "predictions.tsv"))
    verdicts = [row for row in rows(tagged / "verdicts.tsv") if row["verdict"] == "keep"]
    expect(report.locator("#found")).to_contain_text(f"of {summary(tagged)['labels']:,} labels")
    for row in [*verdicts[:: len(verdicts) // 12], verdicts[-1]]:
        report.fill("#search", row["label"])
        name, *figures = cells(report, "#records")[0]
        assert name == row["label"]
        assert list(map(number, figures[:3])) == [given[name], int(row["tp_after"]), int(row["fp_after"])]


def test_a_label_is_found_however_it_is_spelled(report):
    for typed, label in [
        ("francoises strasse", "Françoise's_Straße"),
        ("fiction--20th", "Fiction -- 20th century"),
        (LONG, LONG),
        ("ONERROR", MARKUP),
    ]:
        report.fill("#search", typed)
        assert cells(report, "#records")[0][0] == label
    assert report.locator("img").count() == 0
    report.fill("#search", "zzzz")
    expect(report.get_by_role("status")).to_contain_text("no label with “zzzz”")


def test_labels_past_the_limit_are_counted_and_placed(page, command, tmp_path):
    pairs = [f"i{label % 1000}\tL{label}" for label in range(100_500)]
    (tmp_path / "labels.tsv").write_text("\n".join(["item\tlabel", *pairs]))
    (tmp_path / "edges.tsv").write_text("\n".join(["query\titem", *(f"q{item}\ti{item}" for item in range(1000))]))
    command("tag", "--labels", tmp_path / "labels.tsv", "--graph", tmp_path / "edges.tsv", *PRUNING, "-o", tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#labels")).to_contain_text("The other 500 are left out")
    expect(page.locator("#labels")).to_contain_text("labelprune inspect model.lp --labels")


def test_the_mistakes_are_this_models_own(report, tagged):
    verdicts = rows(tagged / "verdicts.tsv")
    most_wrong = sorted((int(row["fp_after"]) for row in verdicts), reverse=True)[:10]
    assert [number(wrong) for _, wrong, _ in cells(report, "#wrong")] == most_wrong
    harmful = [row for row in verdicts if float(row["harm_after"]) > 0][:10]
    assert harmful
    assert [row[1:] for row in cells(report, "#harmful")] == [[row["fp_after"], row["tp_after"]] for row in harmful]
    report.select_option("#order", "missed")
    assert [row[4] for row in cells(report, "#records")] == [row[1] for row in cells(report, "#missed")]
    expect(report.locator("#missed")).to_contain_text("Given in its place: “")
    expect(report.locator("#wrong")).to_contain_text("Missed on those items: “")


def test_results_are_divided_by_frequency_and_by_field(report, tagged):
    bands = cells(report, "#by-label")
    assert bands[0][0] == "none"
    assert [number(band[1]) for band in bands] == [band["truths"] for band in summary(tagged)["by_frequency"]]
    expect(report.locator("#mistakes")).to_contain_text("by the number of other examples")
    found = {name: number(recall) for name, _, _, recall in cells(report, "#by-item table:has-text('language')")}
    assert found["de"] < found["en"]


def test_a_sample_has_titles_named_numbers_and_reasons(report, pruned):
    card = report.locator("article", has_text=" is a ").first
    assert " is a " in card.locator("h3").inner_text()
    assert card.locator(".score").first.inner_text().endswith("% likely")
    assert "“" in card.locator("li small").first.inner_text()
    report.goto((pruned / "report.html").as_uri())
    expect(report.locator("#sample")).to_contain_text("It is no probability")
    assert "likely" not in report.locator("#sample").inner_text()


def test_it_says_whether_pruning_helped_and_keeps_a_strict_cut_on_the_charts(page, pruned):
    page.goto((pruned / "report.html").as_uri())
    expect(page.locator("#comparison")).to_contain_text("does better than “no pruning”")
    expect(page.locator("#comparison")).to_contain_text("does worse than “one threshold”")
    heights = page.locator(".charts svg svg circle[fill=none]").evaluate_all("all => all.map(c => c.cy.baseVal.value)")
    assert len(heights) == 2
    assert all(34 <= height <= 270 for height in heights)


def test_it_says_so_when_the_intervals_overlap(page, tag):
    page.goto((tag(*PRUNING, "--gamma", "0.01") / "report.html").as_uri())
    expect(page.locator("#comparison")).to_contain_text("cannot tell this model from “no pruning”")


def test_a_ban_is_shown(page, tag, tmp_path):
    (tmp_path / "drop.txt").write_text("Lighthouses\n")
    page.goto((tag(*PRUNING, "--drop", tmp_path / "drop.txt") / "report.html").as_uri())
    expect(page.locator("header")).to_contain_text("You banned 1 label with --drop: “Lighthouses”")
    page.fill("#search", "lighthouses")
    expect(page.locator("#records tbody tr").first).to_contain_text("Banned with --drop, so never given")


def test_the_search_survives_back(chromium_page, tagged, pruned):
    page = chromium_page
    page.goto((tagged / "report.html").as_uri())
    page.fill("#search", "lighthouses in")
    page.goto((pruned / "report.html").as_uri())
    page.go_back()
    expect(page.locator("#search")).to_have_value("lighthouses in")
    expect(page.locator("#found")).to_contain_text("with “lighthouses in”")


def test_a_new_order_starts_at_the_top(report):
    report.get_by_role("button", name="Show more").click()
    assert len(cells(report, "#records")) == 60
    report.locator("#order").focus()
    report.select_option("#order", "wrong")
    expect(report.locator("#records tbody tr").first).to_be_in_viewport()


def test_it_is_accessible_and_fits_a_phone(report, accessible):
    accessible(report)
    report.set_viewport_size({"width": 390, "height": 800})
    assert report.evaluate("document.documentElement.scrollWidth") <= 390
    accessible(report)
    report.get_by_role("link", name="Look up a label").press("Enter")
    expect(report.locator("#labels h2")).to_be_focused()
    expect(report.locator("#records tbody td:last-child").first).to_be_in_viewport(ratio=1)


def test_it_has_a_dark_mode(chromium_page, tagged, accessible):
    chromium_page.emulate_media(color_scheme="dark")
    chromium_page.goto((tagged / "report.html").as_uri())
    assert chromium_page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 27)"
    accessible(chromium_page)


def test_it_prints_whole(chromium_page, tagged, tmp_path):
    report = chromium_page
    report.goto((tagged / "report.html").as_uri())
    report.pdf(path=tmp_path / "report.pdf")
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], check=True, capture_output=True)
    sheets = [sheet.strip() for sheet in text.stdout.decode().split("\f")]
    lines = [" ".join(line.split()) for sheet in sheets for line in sheet.splitlines()]
    for table in ["#choices", "#records", "#wrong", "#missed", "#by-label"]:
        for _, *figures in cells(report, table):
            assert any(line.endswith(" ".join(figures)) for line in lines), (table, figures)
    headings = report.locator("h2, section > h3").all_inner_texts()
    assert not any(sheet.endswith(heading) for sheet in sheets for heading in headings)
    assert "Show more" not in lines


def test_an_audit_is_accessible_and_fits_a_phone(page, command, tag, accessible, tmp_path):
    command("audit", "--labels", tag.inputs / "labels.tsv", "-o", tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    accessible(page)
