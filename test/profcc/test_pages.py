"""The pages of `pprof source html`."""
import html.parser

from support.commands import only, pprof, run, table
from support.mpi import first_mpi
from support.profcc import PROFCC, needs_libclang, write
from support.source_database import FIXTURE, block, call, contents, routine, unit, xxh64

OUR_TAGS = set("html meta title style nav main h1 h2 p table tr th td a span b details summary"
               .split())


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.rows, self.by_id = set(), [], [], {}
        self.cell = None
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        assert not [name for name in attributes if name.startswith("on")]
        if tag == "tr":
            self.rows.append([])
            assert attributes.get("id") not in self.by_id.keys() - {None}
            self.by_id[attributes.get("id")] = self.rows[-1]
        elif tag == "td":
            self.rows[-1].append("")
            self.cell = self.rows[-1]
        elif tag == "a":
            self.links.append(attributes["href"])

    def handle_endtag(self, tag):
        if tag in ("tr", "table"):
            self.cell = None

    def handle_data(self, data):
        if self.cell:
            self.cell[-1] += data

    def lines(self):
        return [row[-1] for name, row in self.by_id.items() if name]


def pages_of(*words, folder):
    """Also checks that there is no markup but ours, and that each link leads somewhere."""
    result = pprof("source", "html", *words, "-o", folder / "pages", cwd=folder)
    pages = {path.name: Page(path) for path in (folder / "pages").iterdir()}
    for name, page in pages.items():
        assert page.tags <= OUR_TAGS
        for link in page.links:
            target, _, anchor = link.partition("#")
            assert (target or name) in pages
            assert not anchor or anchor in pages[target or name].by_id
    return pages, result.stderr


def test_pages_hold_the_text_and_link_calls_to_definitions(tmp_path):
    pages, _ = pages_of(FIXTURE, folder=tmp_path)
    listings = {name.split("-")[2]: name for name in pages if name.startswith("file-")}
    assert sorted(pages[name].lines() for name in listings.values()) == sorted(
        text.decode().splitlines() for text in contents(FIXTURE.read_bytes(), "text"))
    main, shapes = listings["main.cpp.html"], listings["shapes.cpp.html"]
    assert f"{shapes}#L13" in pages[main].links and f"{main}#L25" in pages[shapes].links
    assert "--force" in pprof("source", FIXTURE, "-o", "pages", cwd=tmp_path, status=2).stderr
    write(tmp_path, {"pages/notes.html": "mine", "pages/file-9-old.c.html": ""})
    pprof("source", FIXTURE, "-o", "pages", "--force", cwd=tmp_path)
    assert {path.name for path in (tmp_path / "pages").iterdir()} == {*pages, "notes.html"}


def test_users_text_stays_text(tmp_path):
    name = "\"><img src=x onerror=alert(1)>'&lt;\x1b\udcff"
    text = b"\xef\xbb\xbff(); </td><i>\r\n\t\"\0\xe9\xe2\x80\xae\r/* \xc3\xa9 <!--"
    write(tmp_path, {"app": block(text, "text") + unit(
        ("F", f"/absent/../{name}#?.c", f"{xxh64(text):x}"), routine(1, name),
        call(0, 1, column=4), ("K", 1, "class", "t", 1, 1, 1, 1, name), ("I", 1, name),
        ("B", 1, 0, name, name))})
    pages, _ = pages_of("app", folder=tmp_path)
    listing, = (page for file, page in pages.items() if file.startswith("file-"))
    assert listing.lines() == ["f(); </td><i>", '\t"\\x00\\xe9\\u202e', "/* \u00e9 <!--"]
    assert pages["routines.html"].rows[1][0] == name[:-2] + "\\x1b\\xff"


def test_a_file_with_another_text_is_not_shown(tmp_path):
    write(tmp_path, {"secret.c": "a secret\n",
                     "app": unit(("F", tmp_path / "secret.c", 1), routine(1, "f", 7))})
    pages, warnings = pages_of("app", folder=tmp_path)
    assert "has changed" in warnings and pages["file-1-secret.c.html"].lines() == [""]


@needs_libclang
def test_lines_and_routines_have_the_runs_calls(tmp_path):
    mpi = first_mpi()
    write(tmp_path, {"a.c": """#include <mpi.h>
static int tiny(int n) { return n; }
static void step(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_SELF); MPI_Barrier(MPI_COMM_SELF);
}
int main(void)
{
    MPI_Init(0, 0);
    for (int i = 0; i < 3; i++)
        step();
    for (int i = 0; i < 1000; i++)
        tiny(i);
    return MPI_Finalize();
}
"""})
    run(PROFCC, "--mpi", mpi.name, "--source", "-g", "a.c", cwd=tmp_path)
    mpi.run(2, "./a.out", cwd=tmp_path,
            env={"PROFMPI_THROTTLE_CALLS": 100, "PROFMPI_THROTTLE_BELOW": "1s"})
    page = pages_of(folder=tmp_path)[0]["file-1-a.c.html"]
    notes = {row[-1].split()[0]: row[0] for row in page.rows if row and not row[3]}
    assert (notes["main"], notes["step"]) == ("2", "6") and "throttled" in notes["tiny"]
    if "libdwarf" not in pprof("mpi", "--sites", tmp_path).stderr:
        assert [page.by_id[f"L{line}"][0] for line in (4, 5, 6)] == ["", "6", "12"]
    rows = table("source", tmp_path, 1)
    assert only(rows, path="main => step => MPI_Barrier")["calls"] == 9
    assert only(rows, name="tiny")["throttled"] == 1
