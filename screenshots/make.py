"""Regenerates the pictures in this folder: `python -m screenshots.make [SCENE...]`."""

import asyncio
import re
import sys
import tempfile
from pathlib import Path

import resvg_py

from tests.support import scenes

FOLDER = Path(__file__).parent
FONT = "DejaVu Sans Mono"
WIDE_TOO = {"triage", "thread", "confirm", "week", "brief", "welcome"}
THEMED = {"triage": ("light", "terminal")}


async def picture(name: str, home: Path, size: str, theme: str = "") -> None:
    app, play = scenes.scene(name, home)
    app.theme = theme or app.theme
    async with app.run_test(size=scenes.SIZES[size]) as pilot:
        await play(pilot)
        svg = app.export_screenshot(title="memcal")
    svg = re.sub(r"Fira Code|arial", FONT, svg)
    png = resvg_py.svg_to_bytes(svg_string=svg, zoom=0.8)
    (FOLDER / f"{'-'.join(filter(None, (name, theme, size)))}.png").write_bytes(bytes(png))


async def main() -> None:
    with tempfile.TemporaryDirectory() as lived, tempfile.TemporaryDirectory() as new:
        scenes.furnish(lived).close()
        for name in sys.argv[1:] or scenes.SCENES:
            home = Path(new if name in scenes.FIRST_RUN else lived)
            for size in scenes.SIZES if name in WIDE_TOO else ["80x24"]:
                await picture(name, home, size)
            for theme in THEMED.get(name, ()):
                await picture(name, home, "140x40", theme)


if __name__ == "__main__":
    asyncio.run(main())
