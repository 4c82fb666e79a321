import re
import shlex
from pathlib import Path

import pytest

from explorer.cli.program import find_command, parser_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def links_in(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in links_in(page):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def test_every_command_line_in_the_manual_is_accepted():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    lines = [shlex.split(line, comments=True) for line in re.findall(r"^(?:\$ )?gnn-explorer (.+)", text, re.MULTILINE)]
    with_commands = [(find_command(name), arguments) for name, *arguments in lines if find_command(name)]
    assert len(with_commands) > 30
    for command, arguments in with_commands:
        parser_of(command).parse_intermixed_args(arguments)
