"""Warpline works from a place that it was not configured for."""

import os
from pathlib import Path

from tap import BUILD, SOURCE, Skip, introspect, main, need, need_window, option, run


def install_elsewhere():
    if option("b_sanitize") not in ("none", []):
        raise Skip("a probe built with sanitizers loads only into programs that are")
    need("meson")
    # `ninja uninstall` goes by this log, which has to keep describing the user's own installation.
    log = BUILD / "meson-logs/install-log.txt"
    logged = log.read_bytes() if log.exists() else b""
    try:
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", Path("staged").resolve())
    finally:
        log.write_bytes(logged)
    return Path("staged" + option("prefix")).rename("moved").resolve()


def try_installed(*steps):
    prefix = install_elsewhere()
    folders = {"BIN": "bindir", "LIB": "libdir", "DATA": "datadir"}
    run(SOURCE / "tests/packaging/try-installed", *steps, **{key: prefix / option(name) for key, name in folders.items()})


def test_records_itself_through_pkg_config():
    if not option("pkgconfig.relocatable"):
        raise Skip("with pkgconfig.relocatable off, the pkg-config file names its prefix")
    need("cc", "pkg-config")
    try_installed("library")


def test_instruments_and_records():
    if not any(os.path.basename(path) == "warpline-cc" for path in introspect("installed")):
        raise Skip("Warpline was built without libclang")
    need("cc")
    try_installed("instrument")


def test_double_click_opens_a_session():
    need_window()
    need("xvfb-run", "xdotool", "gio", "update-desktop-database", "update-mime-database")
    try_installed("refresh", "window")


main()
