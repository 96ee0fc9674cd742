"""Headless Chromium, with real key and mouse events."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.wait import WebDriverWait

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
    def __init__(self, pictures: Path, downloads: Path, *flags: str) -> None:
        options = webdriver.ChromeOptions()
        # Without a GPU, Mesa draws faster than Chromium's own renderer.
        drawing = ["--headless=new", "--use-angle=gl-egl", "--enable-gpu", "--ignore-gpu-blocklist"]
        manners = ["--disable-background-networking", "--autoplay-policy=document-user-activation-required"]
        # Chromium has no sandbox for root.
        as_root = ["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []
        for flag in [*drawing, *manners, *as_root, *flags]:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        # So that a page can be looked at while a script is still on its way.
        options.page_load_strategy = "eager"
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)
        self.pictures, self.downloads = pictures, downloads
        self.console: list[dict] = []
        # Errors that contain any of these words were provoked, and fail nothing.
        self.expected_errors: list[str] = []
        self.set_script_timeout(300)
        self.resize(960, 540)
        self.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": LISTEN})

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def ask(self, expression: str) -> object:
        return self.execute_script(f"return {expression}")

    def has_logged(self, words: str) -> bool:
        self.console += self.get_log("browser")
        errors = [line["message"] for line in self.console if line["level"] == "SEVERE" or "%cERROR" in line["message"]]
        errors = [error for error in errors if not any(words in error for words in self.expected_errors)]
        assert not errors, "\n".join(errors)
        return any(words in line["message"] for line in self.console)

    def expect(self, what: str, check: str | Callable[[], object], seconds: int = 120) -> None:
        """Waits for a JavaScript expression or a function to hold, and fails on any error that is logged meanwhile."""
        holds = partial(self.ask, check) if isinstance(check, str) else check
        WebDriverWait(self, seconds).until(lambda _: [self.has_logged(""), holds()][1], f"not so: {what}")
        print("ok:", what, flush=True)

    def expect_message(self, what: str, words: str) -> None:
        self.expect(what, lambda: words in self.ask("!cover.hidden && message.textContent || ''"), 30)

    def expect_start(self, what: str) -> None:
        def has_started() -> object:
            assert not self.ask("game.inert"), f"not so: {what}. The page says: {self.ask('message.textContent')}"
            return self.ask("cover.hidden")

        self.expect(what, has_started, 400)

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
        self.save_screenshot(str(self.pictures / f"{name}.png"))
