"""The manual's links lead somewhere, and it names what the programs take."""
import functools
import re

import pytest

from support.build import PROFRUN
from support.commands import pprof, run
from support.manual import PAGES

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", page.read_text())}


@functools.lru_cache(maxsize=None)
def reports():
    return re.findall(r"(?m)^  ([a-z]+) ", pprof("--help").stdout.split("\nCommon options:")[0])


@functools.lru_cache(maxsize=None)
def options_of(*command):
    return set(re.findall(r"--[a-z][a-z-]*", run(*command, "--help").stdout))


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


@each_page
def test_quoted_commands_have_real_options(page):
    for quoted in re.findall(r"`((?:pprof|profrun) [^`]*)`", page.read_text()):
        program, first = quoted.split()[:2]
        known = options_of(PROFRUN.with_name(program), *[first] * (first in reports()))
        used = {re.sub("^--no-(?!browser)", "--", option)
                for option in re.findall(r"(?<= )--[a-z][a-z-]*", quoted)}
        assert used <= known | {"--help"}, quoted


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name})" not in readme.read_text()] == []


def test_every_report_and_setting_is_described():
    text = "\n".join(page.read_text() for page in PAGES)
    assert [name for name in reports() if not re.search(rf"(pprof |`){name}\b", text)] == []
    assert [option for option in options_of(PROFRUN) - {"--version", "--help"}
            if not re.search(rf"(--|--no-|`){option[2:]}(?![\w-])", text)] == []
