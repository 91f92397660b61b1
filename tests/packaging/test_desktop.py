"""The files through which a desktop knows Warpline."""

import os
import re
import shutil
import sqlite3
from pathlib import Path
from xml.etree import ElementTree

from tap import APP_ID, BUILD, SOURCE, introspect, main, need, need_window, run

DESKTOP, METAINFO, MIME = (BUILD / "data/desktop" / (APP_ID + end) for end in (".desktop", ".metainfo.xml", ".xml"))
SESSION_TYPE = "application/x-warpline-session"


def test_desktop_file():
    need_window()
    need("desktop-file-validate")
    assert run("desktop-file-validate", DESKTOP) == ""


def test_appstream():
    need_window()
    need("appstreamcli")
    # Warpline has no home page, which later versions of the validator ask for.
    report = run("sh", "-c", 'appstreamcli validate --no-net --no-color "$0" || true', METAINFO)
    complaints = set(re.findall(r"^[EW]: \S+ (\S+)", report, re.M))
    assert complaints == {"url-homepage-missing"} or "Validation was successful" in report, report


def test_versions_agree():
    version = introspect("projectinfo")["version"]
    metainfo = ElementTree.parse(SOURCE / "data/desktop" / f"{APP_ID}.metainfo.xml.in")
    assert metainfo.find("releases/release").get("version") == version
    assert (SOURCE / "debian/changelog").read_text().startswith(f"warpline ({version}) ")


def test_icons():
    need("gdk-pixbuf-thumbnailer")
    for name in (f"{APP_ID}.svg", f"{APP_ID}-symbolic.svg"):
        assert run("gdk-pixbuf-thumbnailer", SOURCE / "ui/icons" / name, f"{name}.png") == ""
        assert Path(f"{name}.png").stat().st_size > 0


def test_settings_schema():
    need_window()
    need("gsettings")
    folder = BUILD / "data/schemas"
    assert run("gsettings", "--schemadir", folder, "get", APP_ID, "style", GSETTINGS_BACKEND="memory") == "'system'\n"


def test_sessions_are_known_by_name_and_by_content():
    need_window()
    need("update-mime-database", "gio")
    Path("mime/packages").mkdir(parents=True)
    shutil.copy(MIME, "mime/packages")
    desktop = {"XDG_DATA_HOME": os.getcwd(), "GIO_USE_VFS": "local"}
    assert run("update-mime-database", "mime", **desktop) == ""

    def type_of(name):
        return run("gio", "info", "--attributes=standard::content-type", name, **desktop).split()[-1]

    shutil.copy(SOURCE / "data/samples/fog_serial.warpline", "renamed")
    Path("damaged.warpline").write_text("by its name alone")
    sqlite3.connect("other").execute("CREATE TABLE other (value)")
    assert type_of("renamed") == type_of("damaged.warpline") == SESSION_TYPE
    assert type_of("other") != SESSION_TYPE


main()
