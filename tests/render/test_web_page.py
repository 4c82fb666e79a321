"""Web pages, as a real browser shows them. The test's own script presses the buttons, and reports what is visible."""

import html
import json
import re
import shutil
import subprocess

import pytest

import explorer
from explorer.api.lesson_page import lesson_page, write_lesson_page
from explorer.cli import main
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.lessons import find_lesson
from tests.reading_scenes import FIVE

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = "<img src=x onerror=\"document.title='ran'\"></script>"
DRIVER = """<!DOCTYPE html><meta charset="utf-8"><iframe src="page.html" width="1280" height="720"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document;
  const shown = selector => [...page.querySelectorAll(selector)].filter(part => part.checkVisibility());
  const press = label => shown("button").find(button => button.textContent === label).click();
  const key = name => page.dispatchEvent(new KeyboardEvent("keydown", { key: name }));
  const seen = [];
  const look = () => seen.push({
    title: page.title,
    text: page.body.innerText,
    pictures: shown(".frame > svg").length,
    images: page.images.length,
    lit: shown(".lit").map(spot => spot.textContent),
    fetched: frames[0].performance.getEntriesByType("resource").length,
    overflows: page.documentElement.scrollWidth > 1280,
  });
  STEPS
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""
LESSON = f"""
title = '''Paths {MARKUP}'''

[[steps]]
title = '''Ends {MARKUP}'''
text = '''**Bold** {MARKUP}'''
formula = ['x^2']
graphs = [{{ edges = "a-b b-c" }}]
settings = {{ model = "wl", layers = 2 }}
view = "step"
[steps.predict]
question = "Do a and c collide?"
choices = {{ "No" = false, "Yes <b>" = true }}
answer = {{ fact = "collide", of = "a c", is = true }}
hint = 'Look "in" a mirror.'
explanation = "They are symmetric."

[[steps]]
title = "Part them"
[steps.build]
task = "Paint a node."
goals = [{{ fact = "collide", of = "a c", is = false }}]
solution = {{ paint = {{ orange = "a" }} }}
explanation = "Now they differ."
"""


def browse(folder, steps):
    """What the browser shows of the folder's page.html at each `look()` of the steps."""
    if BROWSER is None:
        pytest.skip("no Chromium or Chrome is on the PATH")
    driver = folder / "driver.html"
    driver.write_text(DRIVER.replace("STEPS", steps), encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--disable-background-networking"]
    command = [BROWSER, *flags, f"--user-data-dir={folder / 'profile'}", "--dump-dom", driver.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
    assert not any(each["fetched"] or each["images"] or each["overflows"] for each in seen)
    return seen


def test_a_figure_steps_through_its_layers_and_links_its_panels(tmp_path):
    explorer.figure(FIVE, view=["graph", "step"], model="wl", layers=2, out=tmp_path / "page.html")
    point = (
        'shown(".spot").find(spot => spot.textContent === "1").dispatchEvent(new Event("pointerover", {bubbles: true}))'
    )
    steps = 'look(); press("Play"); look(); press("Pause"); press("2"); key("ArrowLeft"); look(); press("0"); look();'
    seen = browse(tmp_path, f'{steps} key("PageDown"); {point}; look();')
    assert [re.search(r"layer \d: \d", each["text"])[0] for each in seen] == [
        "layer 2: 4",
        "layer 0: 1",
        "layer 1: 3",
        "layer 0: 1",
        "layer 1: 3",
    ]
    assert [each["pictures"] for each in seen] == [1] * 5
    assert [hint.splitlines()[0] for hint in seen[-1]["lit"]] == ["1", "c0: 1, 2 and 4"]


def test_a_users_names_stay_text(tmp_path):
    graph = Graph.from_edges([(MARKUP, "b")], title=MARKUP)
    explorer.figure(graph, model="wl", layers=1, out=tmp_path / "page.html")
    [seen] = browse(tmp_path, "look();")
    assert seen["title"] == f"Graph: 1-WL on {MARKUP}"


def test_a_lessons_questions_can_be_answered(tmp_path):
    (tmp_path / "paths.toml").write_text(LESSON, encoding="utf-8")
    write_lesson_page(find_lesson(tmp_path / "paths.toml"), tmp_path / "page.html")
    steps = 'look(); press("No"); look(); press("Yes <b>"); look();'
    steps += 'press("Next"); look(); press("Show a solution"); look();'
    asked, wrong, right, task, solved = browse(tmp_path, steps)
    assert asked["title"] == f"Paths {MARKUP}" and f"Bold {MARKUP}" in asked["text"]
    assert 'Look "in" a mirror.' in wrong["text"] and "mirror" not in asked["text"]
    for still_open in (asked, wrong):
        assert still_open["pictures"] == 1 and not re.search("symmetric|class", still_open["text"])
    assert right["pictures"] == 2 and "✓ Right" in right["text"] and "They are symmetric." in right["text"]
    assert "Paint a node." in task["text"] and "Now they differ." not in task["text"]
    assert "Now they differ." in solved["text"] and "3 ideal classes" in solved["text"]


def test_a_round_by_hand_is_checked_whatever_the_colours(tmp_path):
    step = 'title = "T"\ngraphs = [{ edges = "a-b b-c" }]\nbuild = { task = "Do round 1.", by_hand = 1 }'
    (tmp_path / "round.toml").write_text(f'title = "L"\n[[steps]]\n{step}', encoding="utf-8")
    write_lesson_page(find_lesson(tmp_path / "round.toml"), tmp_path / "page.html")
    attempt = 'shown("select").forEach((menu, node) => menu.selectedIndex = {}[node]); press("Check"); look();'
    unfinished, wrong, right = browse(tmp_path, "".join(map(attempt.format, ([1, 0, 0], [1, 2, 3], [3, 1, 3]))))
    assert "Give b a colour." in unfinished["text"]
    assert "a and c need one colour" in wrong["text"] and "✓" not in wrong["text"]
    assert "✓ Right." in right["text"]


def test_the_command_writes_a_lesson(tmp_path):
    assert main(["lessons", "trees", "--out", str(tmp_path / "page.html")]) == 0
    first, second = browse(tmp_path, 'look(); key("PageDown"); look();')
    assert "Follow the messages back" in first["text"] and "Follow the messages back" not in second["text"]


def test_a_lesson_that_withholds_its_answers_has_no_solution_on_its_page(tmp_path):
    (tmp_path / "paths.toml").write_text("reveals = false\n" + LESSON, encoding="utf-8")
    page = lesson_page(find_lesson(tmp_path / "paths.toml"))
    assert "Do a and c collide?" in page
    assert not re.search("Now they differ|They are symmetric|Show the answer| data-right>", page)


@pytest.mark.parametrize("name", ["multisets", "wl"])
def test_a_lesson_of_the_course_has_all_its_steps_and_no_address_to_fetch(name):
    lesson = find_lesson(name)
    page = lesson_page(lesson)
    assert re.findall("<h2>(.*?)</h2>", page) == [html.escape(step.title) for step in lesson.steps]
    assert set(re.findall(r'https?://[^"]*', page)) == {"http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"}


def test_what_a_page_cannot_be_is_refused(tmp_path):
    with pytest.raises(ExplorerError, match=r"only a \.gif"):
        explorer.figure(FIVE, motion=True, out=tmp_path / "page.html")
    with pytest.raises(ExplorerError, match=r"must end in \.html"):
        write_lesson_page(find_lesson("wl"), tmp_path / "page.pdf")
    assert not list(tmp_path.iterdir())
