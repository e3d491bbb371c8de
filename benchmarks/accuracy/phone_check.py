"""How often the phone app's own check doubts a rendered photo, run in Chromium."""

import shutil
import tempfile
from base64 import b64encode
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.renderings import Trial, in_hand, random_print
from benchmarks.running_server import Server

FAULTS = ("glare", "overexposed", "underexposed")
_CHECK = """async ([photo, wantsCard, limits]) => {
    const { quickCheck } = await import("./js/check/quick-check.js");
    const file = new Blob([Uint8Array.from(atob(photo), (byte) => byte.charCodeAt())]);
    const started = performance.now();
    const { problems } = await quickCheck(file, "water", wantsCard, limits);
    return { problem: problems[0] ?? null, ms: performance.now() - started };
}"""


def check_in(page, jpeg: bytes, wants_card: bool, limits: dict) -> dict:
    """`page` shows the phone app."""
    return page.evaluate(_CHECK, [b64encode(jpeg).decode(), wants_card, limits])


def photos(trial: Trial) -> list[dict]:
    found = []
    for key, case in enumerate(("clean", "clean", *FAULTS, "card missing"), 100):
        for number, water in enumerate(trial.balanced_waters(key)):
            for wants_card in (True,) if case == "card missing" else (True, False):
                rng = trial.rng(key, number, wants_card)
                scene, card = trial.scene(water, rng), in_hand(random_print(rng), rng)
                held = card if wants_card and case != "card missing" else None
                jpeg = scene.water_photo(held, case if case in FAULTS else None)
                found.append({"case": case, "card": wants_card, "jpeg": jpeg})
    return found


def checked(rows: list[dict]) -> pd.DataFrame:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "data") as server,
        sync_playwright() as playwright,
    ):
        limits = server.client().get("/catalogue").json()["screening"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{server.url}/field/")
        return pd.DataFrame(row | check_in(page, row["jpeg"], row["card"], limits) for row in rows)


def main() -> None:
    table = checked(photos(Trial.from_command_line(count=40)))
    groups = table.assign(doubted=100 * table["problem"].notna()).groupby(["card", "case"])
    print(groups["doubted"].agg(["mean", "size"]).round(1).to_string())
    print(groups["problem"].value_counts().to_string())
    print(f"Median time: {table['ms'].median():.0f} ms a photo")


if __name__ == "__main__":
    main()
