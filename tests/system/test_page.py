from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_page_labels_explains_and_shows_markup_as_text(page, serve, command, demo, tmp_path):
    (tmp_path / "labels.tsv").write_text((demo / "labels.tsv").read_text().replace("\tLighthouses\n", f"\t{MARKUP}\n"))
    inputs = ["--texts", demo / "texts.tsv", "--graph", demo / "edges.tsv"]
    command("train", "--labels", tmp_path / "labels.tsv", *inputs, "-o", tmp_path / "m.lp")
    server = serve(tmp_path / "m.lp")
    page.goto(server.url)
    page.fill("#text", "A Gothic lighthouse in Italy, with a lantern")
    page.fill("#queries", "gothic lighthouse")

    best = page.locator(".emitted", has_text="query “gothic lighthouse”").filter(
        has=page.get_by_text(MARKUP, exact=True)
    )
    best.locator("summary").click()
    expect(best.get_by_text("its probability reaches gamma")).to_be_visible()
    page.fill("#gamma", "0.01")
    expect(page.locator(".emitted").nth(5)).to_contain_text("gamma, 0.01")

    assert page.locator("img").count() == 0
    assert page.errors == []
    assert all(url.startswith(server.url) for url in page.asked)
