"""The report, driven in headless Chromium. Every test also fails on any error or request."""

import re
import shutil

import pytest

from hornbeam import DecisionTreeClassifier
from hornbeam.view.picture import folding, layout
from hornbeam.view.picture.cards import Cards, Style
from tests.view.drawn import HOSTILE, hostile_table

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def model():
    return DecisionTreeClassifier().fit(*hostile_table())


@pytest.fixture(scope="module")
def address(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    model.report(*hostile_table(), path, title=HOSTILE[1], ignored={HOSTILE[0]: HOSTILE[1]})
    return path.as_uri()


@pytest.fixture(scope="module")
def tab():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        tab, troubles = browser.new_page(viewport={"width": 1280, "height": 1400}), []
        tab.on("console", lambda message: troubles.append(message.text))
        tab.on("pageerror", troubles.append)
        tab.on("request", lambda request: troubles.append(request.url))
        yield tab, troubles
        browser.close()


@pytest.fixture
def page(tab, address):
    page, troubles = tab
    page.goto("about:blank")
    troubles.clear()
    page.goto(address)
    yield page
    assert troubles == [address]


def places(page):
    found = page.eval_on_selector_all(
        ".node", "cards => cards.map(card => [card.dataset.node, card.getAttribute('transform')])"
    )
    return {int(node): tuple(map(float, place[10:-1].split(","))) for node, place in found}


def column(page, number):
    return page.locator(f"#rule-table td:nth-child({number})").all_inner_texts()


def test_a_split_folds_and_opens_again(page, model):
    page.click("#open_all")
    everything = set(range(model.tree_.node_count))
    assert set(places(page)) == everything
    page.click('.toggle[data-node="1"]')
    assert set(places(page)) == everything - set(range(2, model.tree_.subtree_end[1]))
    assert "8 leaves folded" in page.text_content('.node[data-node="1"]')
    page.keyboard.press("Enter")
    assert set(places(page)) == everything


def test_the_script_lays_the_tree_out_as_python_does(page, model):
    page.click("#open_all")
    shown, cards = folding.unfolded(model.tree_, 0, 99, 99), Cards(model.model_, Style())
    stops = {node: cards.stop(node, len(children)) for node, children in shown.items()}
    for _ in range(2):
        page.click("#turn")
        expected = layout.arrange(shown, stops, page.evaluate("tree.down")).cards
        assert places(page) == {node: pytest.approx(at, abs=1e-6) for node, at in expected.items()}


def test_text_stays_inside_its_card_in_a_real_font(page):
    page.click("#open_all")
    spills = page.eval_on_selector_all(
        "#world text",
        """texts => texts.filter(text => {
            const own = text.getBBox(), frame = text.parentNode.querySelector('rect').getBBox();
            return own.x < 0 || own.x + own.width > frame.width;
        }).map(text => text.textContent)""",
    )
    assert spills == []


def test_a_click_on_a_node_shows_its_split_table(page, model):
    page.click('.node[data-node="1"]')
    table = model.split_table(*hostile_table(), node=1)
    winner = table[table["chosen"]].iloc[0]
    assert page.inner_text("#detail-heading").startswith("#1 ")
    cells = page.locator("#detail-table .chosen td").all_inner_texts()
    assert cells[0] == winner["feature"]
    assert f"{winner['gain']:.4f}" in cells


def test_a_click_on_a_rule_shows_its_leaf(page):
    leaf, rule = column(page, 1)[-1], column(page, 2)[-1]
    page.click(f'a[data-node="{leaf[1:]}"]')
    assert page.get_attribute(".node.selected", "data-node") == leaf[1:]
    assert page.inner_text("#detail-rule") == rule


def test_rules_sort_by_number_both_ways(page, model):
    heading, rising = page.locator("#rule-table th").first, [f"#{n}" for n in model.tree_.leaves]
    heading.click()
    assert column(page, 1) == rising
    heading.click()
    assert column(page, 1) == rising[::-1]


def test_the_tree_zooms_and_pans_and_a_drag_is_no_click(page):
    card = page.locator('.node[data-node="1"]')
    before = card.bounding_box()
    page.click("#zoom_out")
    assert card.bounding_box()["width"] == pytest.approx(before["width"] / 1.4, abs=1)
    card.hover()
    start = card.bounding_box()
    page.mouse.down()
    page.mouse.move(start["x"] + start["width"] / 2 + 80, start["y"] + start["height"] / 2, steps=4)
    page.mouse.up()
    assert card.bounding_box()["x"] == pytest.approx(start["x"] + 80, abs=1.5)
    assert page.get_attribute(".node.selected", "data-node") == "0"


def test_hostile_names_stay_text(page):
    page.click("#open_all")
    assert page.evaluate("window.hit") is None
    assert page.locator("script").count() == 2
    assert page.locator("img").count() == 0
    assert page.title() == f"Decision tree for “{HOSTILE[1]}”"
    assert page.locator("#column-table td:first-child").all_inner_texts() == HOSTILE[:4]
    for part in ("#world", "#rule-table", "#charts"):
        assert HOSTILE[3] in page.text_content(part)


def test_it_prints_on_a_few_pages(page):
    assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 7
