"""Plays the web demo with real key and mouse events. Its arguments are the site, and a folder for screenshots."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.wait import WebDriverWait

SITE, PICTURES = map(Path, sys.argv[1:])
SAVE_BUTTON = (30, 57)
# Notes the page's audio contexts, and the loudest sample that it has handed to them.
LISTEN = """
    window.heard = { contexts: [], loudest: 0 };
    window.AudioContext = class extends AudioContext { constructor(o) { super(o); heard.contexts.push(this); } };
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (...when) {
        for (const sample of this.buffer.getChannelData(0)) heard.loudest = Math.max(heard.loudest, sample);
        start.apply(this, when);
    };
"""


class Page(webdriver.Chrome):
    def __init__(self, address: str, downloads: str, *flags: str) -> None:
        options = webdriver.ChromeOptions()
        # Without a GPU, Mesa draws faster than Chromium's own renderer.
        drawing = ["--headless=new", "--use-angle=gl-egl", "--enable-gpu", "--ignore-gpu-blocklist"]
        manners = ["--disable-background-networking", "--autoplay-policy=document-user-activation-required"]
        # Chromium has no sandbox for root.
        as_root = ["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []
        for flag in [*drawing, *manners, *as_root, *flags]:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": downloads})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)
        self.console: list[dict] = []
        self.set_script_timeout(300)
        self.resize(960, 540)
        self.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": LISTEN})
        self.get(address)

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def ask(self, expression: str) -> object:
        return self.execute_script(f"return {expression}")

    def has_logged(self, words: str) -> bool:
        self.console += self.get_log("browser")
        errors = [line["message"] for line in self.console if line["level"] == "SEVERE" or "%cERROR" in line["message"]]
        assert not errors, "\n".join(errors)
        return any(words in line["message"] for line in self.console)

    def expect(self, what: str, check: str | Callable[[], object], seconds: int = 120) -> None:
        """Waits for a JavaScript expression or a function to hold, and fails on any error that is logged meanwhile."""
        holds = partial(self.ask, check) if isinstance(check, str) else check
        WebDriverWait(self, seconds).until(lambda _: [self.has_logged(""), holds()][1], f"not so: {what}")
        print("ok:", what, flush=True)

    def frames(self, count: int) -> None:
        for _ in range(count):
            self.execute_async_script("requestAnimationFrame(arguments[0])")

    def hold(self, key: str, frames: int) -> None:
        ActionChains(self).key_down(key).perform()
        self.frames(frames)
        ActionChains(self).key_up(key).perform()

    def click(self, x: int, y: int) -> None:
        mouse = ActionBuilder(self, duration=0)
        mouse.pointer_action.move_to_location(x, y)
        mouse.perform()
        self.frames(2)
        # Both at once: over frames this slow, egui would take it for a long press.
        for kind in ["mousePressed", "mouseReleased"]:
            self.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
        self.frames(2)

    def picture(self, name: str) -> None:
        self.save_screenshot(str(PICTURES / f"{name}.png"))


def play(page: Page, downloads: Path) -> None:
    page.picture("1_loading")
    page.expect("it loads", "cover.hidden", 400)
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
    page.click(*SAVE_BUTTON)
    saved = downloads / "tuning.ron"
    page.expect("Save downloads the file that was loaded", lambda: saved.exists() and saved.read_text() == (SITE / "tuning.ron").read_text())

    page.hold(Keys.F1, 2)
    page.expect("closing it takes the pointer back", "document.pointerLockElement == game")
    # As Esc does, which a driver can send only to the page.
    page.ask("document.exitPointerLock()")
    page.resize(800, 600)
    page.expect("it follows the window's size", "game.width == 800 && game.height == 600")
    page.frames(4)
    page.click(400, 300)
    page.expect("a click takes the pointer again", "document.pointerLockElement == game")
    page.picture("6_resized")
    print(*(line["message"] for line in page.console if "WARN" in line["level"] + line["message"]), sep="\n")


def main() -> None:
    PICTURES.mkdir(parents=True, exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SITE)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        with tempfile.TemporaryDirectory() as downloads:
            with Page(address, downloads, "--disable-3d-apis") as page:
                page.expect("without WebGL2 it says so", "message.textContent.includes('WebGL2')")
                page.picture("0_no_webgl")
            with Page(address, downloads) as page:
                play(page, Path(downloads))
    size = sum(file.stat().st_size for file in SITE.iterdir())
    assert size < 15_000_000, f"the site has grown to {size} bytes"


main()
