"""Find Chromium for the browser tests. Run as a module, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

HOW_TO_GET = "No Chromium found: install it (apt-get install chromium), or set TOKENLOUPE_CHROMIUM to its path."
# Emulating a GPU, and preloading the browser's own interface, cost a third of each page load.
FLAGS = [
    "--disable-quic",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
]


def find_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome")
    candidates = [
        os.environ.get("TOKENLOUPE_CHROMIUM"),
        *map(shutil.which, names),
        playwright.chromium.executable_path,
    ]
    return next((path for path in candidates if path and Path(path).exists()), None)


def launch(playwright):
    path = find_chromium(playwright)
    assert path, HOW_TO_GET
    return playwright.chromium.launch(executable_path=path, args=FLAGS)


if __name__ == "__main__":
    with sync_playwright() as driver:
        install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        if not find_chromium(driver) and subprocess.run(install, capture_output=True).returncode:
            sys.exit(HOW_TO_GET)
