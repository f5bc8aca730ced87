MARKUP = "</script><img src=x onerror=alert(1)>"


def column(page, number):
    return page.locator(f"#harmful tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_the_report_works_offline_and_shows_markup_as_text(page, command, demo, tmp_path):
    (tmp_path / "labels.tsv").write_text((demo / "labels.tsv").read_text().replace("Featured pages", MARKUP))
    command("tag", "--labels", tmp_path / "labels.tsv", "--graph", demo / "edges.tsv", "-o", tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("svg[role=img]").count() == 4

    heading = page.locator("#harmful").get_by_role("button", name="Examples")
    for falling in (True, False):
        heading.click()
        examples = list(map(int, column(page, 2)))
        assert len(set(examples)) > 5
        assert examples == sorted(examples, reverse=falling)

    page.fill("#search", "ONERROR")
    assert [cell.splitlines()[0] for cell in column(page, 1)] == [MARKUP]
    assert page.locator("img").count() == 0

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (page.errors, page.asked) == ([], [page.url])
