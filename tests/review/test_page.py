"""The review page in headless Chromium, against the real server."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pii_trace.files import write_lines
from pii_trace.outcomes import Finding, Outcome
from pii_trace.review.queue import Queue
from pii_trace.review.server import serving
from tests.review.runs import HOSTILE, held_run, released_texts
from tests.support import chat

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

# The first and last letter of a word on one side, for the mouse to drag between.
FIND_WORD = """([side, word]) => {
  for (const cell of document.querySelectorAll(`[data-side=${side}]`)) {
    const nodes = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) {
      const start = nodes.currentNode.data.indexOf(word), range = new Range();
      if (start < 0) continue;
      range.setStart(nodes.currentNode, start);
      range.setEnd(nodes.currentNode, start + word.length);
      return range.getBoundingClientRect().toJSON();
    }
  }
}"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=OFFLINE) as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """Opens tabs, and fails the test on a script error or on a request to anywhere else."""
    faults = []

    def open_tab(url):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(url.partition("#")[0]) or faults.append(request.url))
        page.goto(url)
        expect(page.locator("#status")).to_be_visible()
        return page

    with browser.new_context(viewport={"width": 1400, "height": 850}) as context:
        yield open_tab
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("body[aria-busy=true]")).to_have_count(0)


def drag_over(page, side, word):
    box = page.evaluate(FIND_WORD, [side, word])
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["left"] + 1, middle)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, middle, steps=3)
    page.mouse.up()
    expect(page.locator("#target")).to_have_text(f"Selected{word}")


def test_a_missed_value_is_marked_and_the_record_reaches_the_release(run, queue, key, tab):
    assert "missed" not in released_texts(run)
    with serving(queue) as server:
        page = tab(server.url)
        expect(page.locator("#findings")).to_contain_text("The auditor thinks that this could identify someone.")
        expect(page.locator("#progress-text")).to_have_text("0 of 5 settled")

        # Both words follow characters that take two UTF-16 units each.
        drag_over(page, "source", "about")
        drag_over(page, "result", "Quillon")
        page.get_by_role("button", name="Person").click()

        expect(page.locator("#status")).to_have_text("Released")
        expect(page.locator("#history")).to_contain_text("Marked Quillon as Person")
        expect(page.locator("#progress-text")).to_have_text("1 of 5 settled")
        expect(page.locator("#release")).to_have_text("Release is up to date")
        shown = " ".join(page.locator("[data-side=result]").all_text_contents())
        assert released_texts(run)["missed"] == shown
        assert "Quillon" not in shown
        assert "Berg" not in shown


def test_the_keyboard_alone_does_everything(queue, key, tab):
    def actions(id):
        return [(each.action, each.text, each.label) for each in queue.show(key[id]).history]

    def at(id):
        expect(page.locator("#facts code")).to_have_text(key[id][:12])

    with serving(queue) as server:
        page = tab(server.url)
        press(page, "1", "]", "9", "r", "u", "]", "h", "j")
        at("dog")
        press(page, "d")
        at("dog again")
        press(page, "u")
        at("dog")
        press(page, "h", "j")
        at("dog again")
        press(page, "Shift+H", "b", "j")
        at("failed")
        expect(page.locator("#findings")).to_contain_text("pii-trace build again")
        press(page, "m", *"Tarquin", "Enter", "a")
        at("hostile")

    assert actions("missed") == [
        ("mark", "Quillon", "private_person"),
        ("mark", "Ann Berg", "other_pii"),
        ("harmless", "Ann Berg", None),
    ]
    assert actions("dog") == [("harmless", "Wuffel", None)]
    assert actions("dog again") == [("harmless-everywhere", "Wuffel", None), ("pull-back", "", None)]
    assert actions("failed") == [("mark", "Tarquin", "private_person"), ("approve", "", None)]


def test_a_second_tab_cannot_overwrite_the_first(queue, key, tab):
    with serving(queue) as server:
        first, second = tab(f"{server.url}#{key['dog']}"), tab(f"{server.url}#{key['dog']}")
        press(first, "d")
        press(second, "a")
        expect(second.locator("#toast")).to_contain_text("Nothing was saved")
        expect(second.locator("#status")).to_have_text("Dropped")
    assert [each.action for each in queue.show(key["dog"]).history] == ["drop"]


def test_a_held_key_or_a_double_click_decides_on_one_record_only(queue, key, tab):
    with serving(queue) as server:
        page = tab(server.url)
        page.keyboard.down("a")
        expect(page.locator("#facts code")).to_have_text(key["dog"][:12])
        page.keyboard.down("a")
        page.keyboard.up("a")
        page.get_by_role("button", name="Drop d").dblclick(delay=200)
        press(page, "Escape")
        assert queue.version() == 2
        expect(page.locator("#rows li")).to_have_count(3)


def test_filters_and_text_that_looks_like_markup(queue, key, tab):
    with serving(queue) as server:
        page = tab(server.url)
        page.get_by_label("Language").select_option("de")
        expect(page.locator("#rows li")).to_have_count(1)
        page.get_by_label("Language").select_option("")
        page.get_by_label("Search").fill("onerror")
        expect(page.locator("#facts code")).to_have_text(key["hostile"][:12])
        assert page.locator("[data-side]").all_text_contents() == [HOSTILE, HOSTILE]
        expect(page.locator("main img, main script, nav img")).to_have_count(0)
        assert page.title() == "Review · pii-trace"
        page.get_by_role("button", name="Released").click()
        expect(page.locator("#empty")).to_contain_text("Try a wider filter")


def test_a_record_that_could_not_be_built_shows_its_source_and_cannot_be_approved(run, queue, key, tab):
    broken = Outcome(key["missed"], "held", findings=(Finding("build_failed"),))
    write_lines(run.path(0, "outcomes"), [broken, *list(run.outcomes(0))[1:]])
    with serving(queue) as server:
        page = tab(server.url)
        expect(page.locator("[data-side=source] mark")).to_have_text(["Ann Berg", "Ann Berg"])
        expect(page.locator("#result-note")).to_have_text("could not be built")
        expect(page.get_by_role("button", name="Approve")).to_be_disabled()
        press(page, "a")
        expect(page.locator("#toast")).to_contain_text("needs an edit")
    assert queue.version() == 0


def test_a_very_long_word_is_cut_and_offsets_after_it_hold(tmp_path, tab):
    text = f"{'x𝒜' * 3500} Ask Quillon now."
    queue = Queue(held_run(tmp_path, [chat(text)], {"c": [Finding("audit_flag", "Quillon")]}))
    with serving(queue) as server:
        page = tab(server.url)
        expect(page.locator("[data-side=source] .cut")).to_have_count(3)
        assert "".join(page.locator("[data-side=source]").all_text_contents()) == text
        drag_over(page, "source", "now")


def test_a_long_conversation_scrolls_to_its_finding_with_both_sides_level(tmp_path, tab):
    filler = "The parcel for «person:Maximiliana Featherstonehaugh» is late 🙂, and nobody at the depot knows why. "
    run = held_run(
        tmp_path, [chat(f"{filler * 1000}Ask Quillon now. {filler * 150}")], {"c": [Finding("audit_flag", "Quillon")]}
    )
    with serving(Queue(run)) as server:
        page = tab(server.url)
        expect(page.locator("mark.pointed")).to_have_text("Quillon")
        expect(page.locator("mark.pointed")).to_be_in_viewport()
        source, result = (page.evaluate(FIND_WORD, [side, "Quillon"])["y"] for side in ("source", "result"))
        assert abs(source - result) < 400
        drag_over(page, "source", "Quillon")
