"""The catalogues are complete, and only what people read follows the locale."""

import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from tap import BUILD, SOURCE, Skip, main, need, run

MARKED = re.compile(r'\bN?C?_\(|\bngettext\(\s*"|\bwpl_writer_(warn|note)_n\(\s*\w+\S*,\s*"|translatable="yes"')
REMEDY = "docs/translating.md says how to bring the translations up to date."
SHOWN = {"label", "title", "subtitle", "tooltip-text", "dropdown-tooltip", "description", "placeholder-text"}
SERIAL, ATOMIC, LOCAL = (
    SOURCE / f"data/samples/{name}.warpline" for name in ("fog_serial", "fog_atomic", "window_local")
)


def listed():
    return (SOURCE / "po/POTFILES").read_text().split()


def warpline(*words, german=False):
    locales = BUILD / "tests/i18n"
    if not (locales / "de_DE.UTF-8").exists():
        raise Skip("there is no German locale: install the package “locales”")
    need("msgfmt")
    variables = {"LOCPATH": str(locales), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"} if german else {"LC_ALL": "C"}
    return subprocess.run([BUILD / "warpline", *words], env=os.environ | variables, capture_output=True, text=True)


def same_in_both(*words, file=None):
    """Returns what the command prints, or the file that it writes."""
    results = []
    for german in (False, True):
        done = warpline(*words, german=german)
        assert done.returncode == 0, done.stderr
        results.append(Path(file).read_bytes() if file else done.stdout.encode())
    assert results[0] and results[0] == results[1], words
    return results[0]


def test_every_file_with_marked_text_is_listed():
    files = [path for top in ("src", "collector", "ui") for path in (SOURCE / top).rglob("*")]
    marked = [path for path in files if path.suffix in (".c", ".h", ".ui") and MARKED.search(path.read_text())]
    marked += [*SOURCE.glob("data/desktop/*.in"), *SOURCE.glob("data/schemas/*.xml")]
    difference = {str(path.relative_to(SOURCE)) for path in marked} ^ set(listed())
    assert not difference, f"po/POTFILES is wrong about {sorted(difference)}. {REMEDY}"


def test_templates_mark_their_text():
    for path in SOURCE.glob("ui/**/*.ui"):
        for element in ElementTree.parse(path).iter():
            if element.get("name") in SHOWN and re.search("[a-z]", element.text or ""):
                assert element.get("translatable") == "yes", f"{path}: {element.text}"


def test_german_is_complete():
    need("xgettext", "msgcmp", "msgfmt")
    keywords = ["-k_", "-kN_", "-kC_:1c,2", "-kNC_:1c,2", "-kwpl_writer_warn_n:2,3", "-kwpl_writer_note_n:2,3"]
    run("xgettext", "--from-code=UTF-8", *keywords, "-D", SOURCE, "-o", "all.pot", *listed())
    done = subprocess.run(["msgcmp", SOURCE / "po/de.po", "all.pot"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + REMEDY
    run("msgfmt", "--check", "-o", "de.mo", SOURCE / "po/de.po")


def test_people_read_german():
    report = warpline("report", SERIAL, german=True).stdout
    assert "Lange CPU-Schleife" in report and "2.073.600" in report, report
    assert re.search("Kontext erzeugen|Treiberinitialisierung", warpline("report", SERIAL, "--run=all", german=True).stdout)
    warpline("export", SERIAL, "-o", "report.html", german=True)
    page = Path("report.html").read_text()
    assert 'lang="de"' in page
    assert not re.search(r'(style|x|y|width|height)="[^"]*\d,\d', page)


def test_reports_for_programs_ignore_the_locale():
    for sample in (SERIAL, LOCAL):
        for output in ("json", "csv"):
            same_in_both("report", sample, "--format", output, "--minor-findings")
            same_in_both("report", sample, "--format", output, "--run=all")
    same_in_both("compare", SERIAL, ATOMIC, "--format=json")


def test_queries_ignore_the_locale():
    for output in ("text", "csv", "json"):
        same_in_both("sql", SERIAL, "SELECT *, 1234.5 FROM events", "--format", output)


def test_exports_ignore_the_locale():
    for file in ("out.json", "out.csv", "out.sqlite", "out.warpline"):
        same_in_both("export", LOCAL, "--force", "-o", file, file=file)


def test_warnings_are_stored_in_english_and_shown_in_german():
    good = '{"ph":"X","name":"work","ts":1.5,"dur":2,"pid":1,"tid":1}'
    for count, english, german in (
        (1, "1 entry has no readable time", "1 Eintrag hat keine lesbare Zeit"),
        (1200, "1200 entries have no readable time", "1200 Einträge haben keine lesbare Zeit"),
    ):
        Path("trace.json").write_text("[" + good.replace("1.5", '"soon"').replace("}", "},") * count + good + "]")
        assert english.encode() in same_in_both("import", "trace.json", "--force", "-o", "s.warpline", file="s.warpline")
        assert english.encode() in same_in_both("report", "trace.json", "--format=json")
        assert german in warpline("report", "s.warpline", german=True).stdout


def test_a_recording_is_stored_in_english():
    done = warpline("record", "-o", "s.warpline", "--", "sh", "-c", "echo $LC_ALL; kill $$", german=True)
    assert done.stdout == "de_DE.UTF-8\n"
    assert "Das Programm wurde durch Signal 15" in done.stderr, done.stderr
    assert "ended by signal 15 (Terminated)" in warpline("sql", "s.warpline", "SELECT * FROM warnings").stdout


def test_status_lines_ignore_the_locale():
    for words in (["--", "true"], ["--", "./missing"], ["--repeat=0", "--", "true"]):
        command = ("record", "--force", "-o", "s.warpline", "--status-fd=1", *words)
        english, german = (set(re.findall("text=.+", warpline(*command, german=g).stdout)) for g in (False, True))
        assert english and english == german, (english, german)


main()
