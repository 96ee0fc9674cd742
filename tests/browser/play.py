"""Plays the web demo with real key and mouse events. Its arguments are the site, and a folder for screenshots."""

import gzip
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from host import Host
from page import Page
from selenium.webdriver import ActionChains, Keys

SITE, PICTURES = map(Path, sys.argv[1:])
PACK = Path(__file__).resolve().parents[2] / "scripts/web_pack"
SAVE_BUTTON = (30, 57)
PROGRAM = "planet_walk.wasm.gzip"


def swallows(page: Page, key: str, modifier: str | None = None) -> object:
    """Presses a key, and returns whether the game kept it from the browser."""
    # The last listener notes the answer, and then keeps the browser from reloading or the like.
    page.ask("void (onkeydown = event => { window.swallowed = event.defaultPrevented; event.preventDefault(); })")
    keys = ActionChains(page)
    (keys.key_down(modifier).send_keys(key).key_up(modifier) if modifier else keys.send_keys(key)).perform()
    return page.ask("onkeydown = null, swallowed")


def expect_download(page: Page, what: str, words: str) -> None:
    """Clicks Save in the open inspector."""
    saved = page.downloads / "tuning.ron"
    saved.unlink(missing_ok=True)
    page.click(*SAVE_BUTTON)
    page.expect(what, lambda: saved.exists() and words in saved.read_text())


def open_inspector(page: Page) -> None:
    page.hold(Keys.F1, 2)
    page.frames(6)


def play(page: Page, host: Host) -> None:
    page.get(host.address)
    page.picture("1_loading")
    page.expect_start("it loads")
    page.frames(4)
    page.picture("2_start")
    page.expect("it fills the window", "game.width == 960 && game.height == 540")
    page.expect("it waits for a click", "!document.pointerLockElement && !heard.contexts.some(it => it.state == 'running')")
    page.click(480, 270)
    page.expect("a click takes the pointer", "document.pointerLockElement == game")
    page.expect("and starts the sound", "heard.contexts.some(it => it.state == 'running')", 20)

    def has_jumped_on_the_road() -> bool:
        page.hold("w", 2)
        page.hold(Keys.SPACE, 2)
        return page.has_logged("Done: Walk up the road, and jump")

    page.expect("it walks and jumps", has_jumped_on_the_road)
    page.picture("3_jump")
    page.expect("that is heard", "heard.loudest > 0.05")
    page.hold("v", 2)
    page.frames(4)
    page.picture("4_body_camera")

    page.hold(Keys.F1, 2)
    page.expect("F1 opens the panel", lambda: page.has_logged("Done: Open the inspector"))
    page.expect("which frees the pointer", "!document.pointerLockElement")
    page.frames(4)
    page.picture("5_inspector")
    page.expect("without an invitation over it", "invitation.hidden")
    page.expect("it leaves copy and paste to the browser", lambda: not any(swallows(page, key, Keys.CONTROL) for key in "cv"))
    expect_download(page, "Save downloads the file that was loaded", (host.site / "tuning.ron").read_text())

    page.hold(Keys.F1, 2)
    page.expect("closing it takes the pointer back", "document.pointerLockElement == game")
    page.expect("it keeps Tab and Space from the browser", lambda: swallows(page, Keys.TAB) and swallows(page, Keys.SPACE))
    page.expect("but not F5, F11 or F12", lambda: not any(swallows(page, key) for key in [Keys.F5, Keys.F11, Keys.F12]))
    # As Esc does, which a driver can send only to the page.
    page.ask("document.exitPointerLock()")
    page.expect("after Esc it says to click", "!invitation.hidden")
    page.resize(800, 600)
    page.expect("it follows the window's size", "game.width == 800 && game.height == 600")
    page.frames(4)
    page.click(400, 300)
    page.expect("a click takes the pointer again", "document.pointerLockElement == game")
    page.picture("6_resized")
    page.resize(480, 640)
    page.frames(4)
    page.picture("7_narrow")
    page.resize(960, 540)
    print(*(line["message"] for line in page.console if "WARN" in line["level"] + line["message"]), sep="\n")


def replace_cached_files(page: Page, host: Host, scratch: Path) -> None:
    """Changes the site under a browser that has all of it in its cache."""
    tuning = '(version: 1, settings: {"player": (Walker: (walk_speed: 7.25))})\n'
    (host.site / "tuning.ron").write_text(tuning)
    page.refresh()
    page.expect_start("it loads again")
    open_inspector(page)
    expect_download(page, "a reload gets a new tuning file", tuning)

    # A new build: its program ends in a custom section, and its script leaves a mark.
    bindings = shutil.copytree(next(host.site.glob("planet_walk-*")), scratch / "bindings")
    program = gzip.decompress((bindings / PROGRAM).read_bytes()) + b"\x00\x04\x03new"
    (bindings / "planet_walk_bg.wasm").write_bytes(program)
    with open(bindings / "planet_walk.js", "a") as script:
        script.write("\nwindow.isRebuilt = true;\n")
    subprocess.run([PACK, bindings, host.site], check=True)
    host.requests.clear()
    page.refresh()
    page.expect_start("a rebuilt site loads")
    page.expect("with its new script and its new program", lambda: page.ask("window.isRebuilt") and PROGRAM in host.requests, 5)
    page.expect("and keeps its tuning file", lambda: (host.site / "tuning.ron").read_text() == tuning, 5)


def load_from_an_odd_host(page: Page, host: Host) -> None:
    """The host declares the program's encoding, as itch.io does, and its tuning file is broken."""
    host.faults = {PROGRAM: "encoded"}
    (host.site / "tuning.ron").write_text("(version: 1, settings: {")
    page.expected_errors = ["tuning.ron:1:"]
    page.get(host.address)
    page.expect_start("it loads with Content-Encoding: gzip")
    open_inspector(page)
    page.picture("8_broken_tuning")
    expect_download(page, "Save works while the host's tuning file is broken", "settings")


def visit_by_phone(page: Page, host: Host) -> None:
    page.resize(360, 640)
    page.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 5})
    page.get(host.address)
    page.expect_message("a phone is told that it needs a mouse", "a mouse and a keyboard")
    page.picture("0_phone")
    page.expect("before any download", lambda: not {PROGRAM, "planet_walk.js"} & set(host.requests), 5)


def load_over_a_bad_connection(page: Page, host: Host) -> None:
    page.expected_errors = ["Failed to load resource"]
    for what, faults, words in [
        ("a slow loader is waited for", {"loader.js": "stalled"}, "Loading"),
        ("a cut download is explained", {PROGRAM: "cut"}, "broke off"),
        ("so is a stalled one", {PROGRAM: "stalled"}, "stalled"),
    ]:
        host.faults = faults
        page.get(host.address)
        page.expect_message(what, words)
        page.picture("0_" + "_".join(*faults.items()))
        page.get("about:blank")
        host.cut_stalled_downloads()


def main() -> None:
    PICTURES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # The checks change the site, so they get a copy.
        site = shutil.copytree(SITE, scratch / "site")
        with Host(site) as host, Page(PICTURES, scratch, "--disable-3d-apis") as page:
            page.get(host.address)
            page.expect_message("without WebGL2 it says so", "WebGL2")
            page.picture("0_no_webgl")
        for check in [visit_by_phone, load_over_a_bad_connection]:
            with Host(site) as host, Page(PICTURES, scratch) as page:
                check(page, host)
        with Host(site) as host, Page(PICTURES, scratch) as page:
            play(page, host)
            replace_cached_files(page, host, scratch)
        with Host(site) as host, Page(PICTURES, scratch) as page:
            load_from_an_odd_host(page, host)
    size = sum(file.stat().st_size for file in SITE.rglob("*") if file.is_file())
    assert size < 15_000_000, f"the site has grown to {size} bytes"


if __name__ == "__main__":
    main()
