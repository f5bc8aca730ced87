"""The server's page, as someone who tries a model uses it."""

import re

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = "A Gothic lighthouse in Italy, with a lantern"
TEA = "http://x.org/tea"


@pytest.fixture(scope="module")
def models(command, demo, tmp_path_factory):
    """A folder of models, one for each way in which the page differs."""
    folder = tmp_path_factory.mktemp("models")

    def write(name, lines):
        (folder / name).write_text("\n".join(lines) + "\n")
        return folder / name

    def train(name, *words):
        command("train", *words, "-q", "-o", folder / f"{name}.lp")

    marked = (demo / "labels.tsv").read_text().replace("\tLighthouses\n", f"\t{MARKUP}\n")
    marked = marked.replace("\tCastles\n", "\tChâteaux_forts -- History\n")
    graph = ["--graph", demo / "edges.tsv"]
    train("both", "--labels", write("labels.tsv", marked.splitlines()), "--texts", demo / "texts.tsv", *graph)
    train("pruned", "--labels", demo / "labels.tsv", *graph, "--sources", "graph", "--rule", "prune", "--gamma", "0.1")
    train("table", demo / "pages.csv", "--target", "categories")

    drinks = [("tea", "green leaves"), ("coffee", "roasted beans")] * 20
    labels = ["item\tlabel", *(f"{item}\thttp://x.org/{drink}" for item, (drink, _) in enumerate(drinks))]
    texts = ["item\ttext", *(f"{item}\t{text} {MARKUP}" for item, (_, text) in enumerate(drinks))]
    names = ["label\tname", f"{TEA}\tThé vert", "http://x.org/coffee\tCafé"]
    inputs = ["--labels", write("drinks.tsv", labels), "--texts", write("texts.tsv", texts)]
    train("named", *inputs, "--names", write("names.tsv", names), "--top", "1")
    rows = write("rows.txt", ["40 2 2", *(f"{item % 2} {item % 2}:1" for item in range(40))])
    train("features", "--labels", f"xmc:{rows}", "--features", f"xmc:{rows}", "--rule", "none")
    return folder


@pytest.fixture
def visit(page, serve, models):
    def start(model, *flags):
        server = serve(models / f"{model}.lp", *flags)
        page.goto(server.url)
        expect(page.locator("#project")).to_have_text(model)
        return server

    return start


def set_number(page, value):
    page.fill("#cut-number", value)
    page.press("#cut-number", "Enter")


def test_queries_are_told_known_or_not_and_a_known_one_is_offered(page, visit):
    visit("pruned")
    page.fill("#queries", "Edward Gibbon")
    feedback = page.locator("#queries-feedback")
    expect(feedback).to_have_text("Not known: “Edward Gibbon”.")
    expect(page.locator("#status")).to_contain_text("nothing here to go by")

    sample = page.locator(".samples button").first
    sample.click()
    expect(feedback).to_contain_text(f"Known: “{sample.inner_text()}”.")
    expect(feedback).to_contain_text("Not known: “Edward Gibbon”.")
    expect(page.locator("#given li").first).to_be_visible()


def test_a_new_query_is_told_apart_if_its_words_are_read(page, visit):
    visit("both")
    page.fill("#queries", "lighthouse zzzz\nzzzz")
    expect(page.locator("#queries-feedback p")).to_have_text(
        ["New, but with known words: “lighthouse zzzz”.", "Not known: “zzzz”."]
    )


def test_unknown_words_and_a_long_text_are_pointed_out(page, visit):
    visit("both")
    for text, remark in [
        ("qqqq zzzz", "No word is known"),
        ("Gothic zzzz", "knows 1 of 2 words. New to it: “zzzz”."),
        (f"{TEXT}. " * 100, "far longer than what the model learned from"),
    ]:
        page.fill("#text", text)
        expect(page.locator("#text-feedback")).to_contain_text(remark)


def test_any_label_is_found_by_keyboard_however_it_is_spelled(page, visit, accessible):
    visit("both")
    page.fill("#text", TEXT)
    field = page.get_by_role("combobox", name="Ask about any label")
    field.fill("CHATEAUX forts--hist")
    expect(page.locator("#matches li")).to_have_text([re.compile("^Châteaux_forts -- History")])
    field.press("ArrowDown")
    accessible(page)
    field.press("Enter")
    expect(page.locator("#asked")).to_contain_text("Not given")

    page.fill("#text", "A Gothic castle with a moat and a keep")
    page.fill("#queries", "castles in italy")
    expect(page.locator("#finder-status")).to_have_text("This item is given “Châteaux_forts -- History”.")

    field.fill("no such thing")
    expect(page.locator("#finder-status")).to_have_text("The model has no label like “no such thing”.")
    expect(page.locator("#asked")).to_be_hidden()
    field.fill("bridges")
    page.locator("#matches li").first.click()
    expect(page.locator("#asked .name")).to_have_text("Bridges")


def test_scores_that_are_no_probabilities_say_so_and_have_no_bars(page, visit):
    visit("pruned")
    page.locator(".samples button").first.click()
    set_number(page, "0.99")
    expect(page.locator("#status")).to_contain_text("gamma 0.99")
    expect(page.locator("#meaning")).to_contain_text("It is not a probability")
    expect(page.locator("#withheld .unit")).to_have_text("Score")
    expect(page.locator("#cut-meaning")).to_contain_text("Its score for this item plays no part")
    assert page.locator(".bar").count() == 0
    assert not re.search("surer|times in 0", page.locator("main").text_content())


@pytest.mark.parametrize("kind, value", [("precision", "0.8"), ("top", "5"), ("gamma", "0.005")])
def test_the_servers_cut_is_shown_and_can_be_returned_to(page, visit, kind, value):
    visit("both", f"--{kind}", value)
    page.fill("#text", TEXT)
    status, given = page.locator("#status"), page.locator("#given .name")
    expect(status).to_contain_text(f"at {kind} {value}")
    expect(page.locator("#cut-in-force")).to_have_text(f"In force: {kind} {value}, the server’s own cut.")
    expect(page.locator("#cut-number")).to_have_value(value)
    own = given.all_inner_texts()

    page.select_option("#cut-kind", "top")
    set_number(page, "12")
    expect(given).to_have_count(12)
    page.get_by_role("button", name=f"Back to the server’s: {kind} {value}").click()
    expect(given).to_have_text(own)
    expect(page.locator("#cut-reset")).to_be_hidden()


def test_a_cut_that_the_server_refuses_is_explained(page, visit):
    visit("both")
    page.fill("#text", TEXT)
    set_number(page, "7")
    expect(page.locator("#status")).to_contain_text("must lie between 0 and 1")
    expect(page.locator("#given")).to_be_hidden()
    expect(page.locator("#retry")).to_be_hidden()


def test_reasons_are_plain_and_markup_stays_text(page, visit):
    server = visit("both")
    page.fill("#text", TEXT)
    page.fill("#queries", f"lighthouses in italy\n{MARKUP}")
    expect(page.locator("#queries-feedback")).to_contain_text(MARKUP)
    row = page.locator("#given details").filter(has=page.get_by_text(MARKUP, exact=True))
    row.locator("summary").click()
    why = row.locator(".why").inner_text()
    assert re.search("Its text has the words? .*“lighthouse”", why)
    assert re.search("Similar examples have this label: “[^”]* is a ", why)
    assert "Its query “lighthouses in italy” leads to examples with this label." in why
    assert not re.search(r"neighbours|tree|propose|\b1 examples", why)

    page.fill("#label", "onerror")
    expect(page.locator("#matches li")).to_contain_text([MARKUP])
    assert page.locator("img").count() == 0
    assert page.errors == []
    assert all(url.startswith((server.url, "data:")) for url in page.asked)


def test_given_and_withheld_stand_apart_and_no_number_rounds_across_gamma(page, visit):
    visit("both")
    page.fill("#text", TEXT)
    unpruned = "details:not(:has(.pruned))"
    # The second of three given labels has one on either side. The withheld ones may all be pruned.
    bar = page.locator("#given .bar").nth(1)
    score = float(bar.evaluate("bar => bar.style.getPropertyValue('--share')"))
    for gamma in (round(score + 2e-6, 6), round(score - 2e-6, 6)):
        set_number(page, str(gamma))
        # One gamma can be the start of the other, so the whole number must match.
        expect(page.locator("#status")).to_contain_text(re.compile(rf"at gamma {re.escape(str(gamma))}\b"))
        given, withheld = (
            [float(number) for number in page.locator(f"#{name} {unpruned} .number").all_inner_texts()]
            for name in ("given", "withheld")
        )
        assert min(given) >= gamma > max(withheld)
        expect(page.locator("#status")).to_contain_text(f"{len(given)} label")
    expect(page.locator("#given .unit")).to_have_text("Probability")


def test_a_vocabulary_gives_names_and_examples_have_titles(page, visit):
    visit("named")
    page.fill("#text", "green leaves")
    expect(page.locator("#given .name")).to_have_text(["Thé vert"])
    page.fill("#label", "the vert")
    page.press("#label", "Enter")
    expect(page.locator("#asked")).to_contain_text(f"“green leaves {MARKUP}”")
    expect(page.locator("#asked .note")).to_contain_text(TEA)
    assert "http" not in "".join(page.locator(".why li, summary, #status").all_text_contents())
    assert page.locator("img").count() == 0


def test_a_model_of_features_has_a_note_in_place_of_controls_and_tabs_differ(page, visit, accessible):
    visit("features")
    expect(page.locator("#status")).to_contain_text("reads only features, which cannot be typed here")
    assert page.locator("input:visible, textarea:visible, select:visible").count() == 0
    accessible(page)
    title = page.title()
    visit("features")
    assert title.startswith("features, 2 labels") and title != page.title()


def test_a_tables_columns_are_the_fields(page, visit, accessible):
    visit("table")
    page.get_by_role("textbox", name="text").fill(TEXT)
    page.get_by_role("textbox", name="searches").fill("lighthouses in italy\nzzzz")
    expect(page.locator(".feedback p")).to_contain_text(["The model knows", "Known: “lighthouses in italy”.", "“zzzz”"])
    expect(page.locator("#given")).to_contain_text("Its value “searches:lighthouses in italy”")
    accessible(page)


def test_a_phone_shows_results_at_once_and_the_slider_leaves_a_label_open(page, visit, accessible):
    page.set_viewport_size({"width": 390, "height": 700})
    visit("both")
    page.fill("#text", TEXT)
    best = page.locator("#given details").first
    expect(best).to_be_in_viewport()
    best.locator("summary").press("Enter")

    slider = page.get_by_role("slider", name="Gamma")
    assert slider.bounding_box()["height"] >= 44
    slider.press("Home")
    expect(best.get_by_text("reaches gamma, 0.01")).to_be_visible()
    expect(page.locator("#status")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    accessible(page)


def test_dark_mode_is_dark_and_legible(chromium_page, serve, models, accessible):
    page = chromium_page
    page.emulate_media(color_scheme="dark")
    page.goto(serve(models / "both.lp").url)
    page.fill("#queries", "zzzz")
    page.fill("#text", TEXT)
    page.locator("#given summary").first.click()
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", paper))) < 50
    accessible(page)
