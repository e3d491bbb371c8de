"""How often rendered photos are rejected, and whether the card is found at its limits."""

from dataclasses import replace
from typing import get_args

import pandas as pd

from benchmarks.renderings import Trial, analysed, in_hand, random_print
from limnolens.simulation.faults import Fault
from limnolens.simulation.held_card import HeldCard
from limnolens.simulation.scenes import Scene

REASONS = {"shaded-card": "shadow", "wet-card": "card-wet", "glossy-card": "glare"}


def judge(job: tuple[str, Scene, HeldCard | None, str]) -> list[dict]:
    case, scene, card, water_type = job
    fault = case if case in get_args(Fault) else None
    photo = analysed([scene.water_photo(card, fault)]).photos[0]
    reasons = [problem.code for problem in photo.problems]
    return [
        {
            "case": case,
            "protocol": "card" if card else "no card",
            "water": water_type,
            "surface": "rippled" if scene.ripples else "calm",
            "rejected": not photo.accepted,
            "right reason": REASONS.get(case, case) in reasons,
            "card read": photo.calibration == "card",
            "failed": {check.name: check.value for check in photo.checks if not check.passed},
        }
    ]


def jobs(trial: Trial) -> list[tuple]:
    cases = [*["clean"] * 4, *get_args(Fault), "card at its limits", "card at its limits"]
    found = []
    for key, case in enumerate(cases, 1):
        for number, water in enumerate(trial.balanced_waters(key)):
            for with_card in (True,) if "card" in case else (True, False):
                rng = trial.rng(key, number, with_card)
                scene, card = trial.scene(water, rng), in_hand(random_print(rng), rng)
                if case == "card at its limits":
                    scene = replace(scene, view_deg=rng.uniform(0, 50), bank=0)
                    card = replace(
                        card,
                        width=rng.uniform(0.25, 0.7),
                        spin_deg=rng.uniform(0, 360),
                        tilt_deg=0,
                        covered_marker=rng.choice([0, 10, 11, 12, 13]),
                    )
                found.append((case, scene, card if with_card else None, water["type"]))
    return found


def report(rows: pd.DataFrame) -> None:
    def show(title: str, table: pd.DataFrame, by: list[str], *shares: str) -> None:
        groups = table.groupby(by)
        summary = (100 * groups[list(shares)].mean()).round(1).assign(photos=groups.size())
        print(f"\n{title} (%)\n{summary.to_string()}")

    clean, limits = rows[rows["case"] == "clean"], rows[rows["case"] == "card at its limits"]
    faulty = rows.drop(clean.index).drop(limits.index)
    show("Faulty photos", faulty, ["protocol", "case"], "rejected", "right reason")
    show("Clean photos", clean, ["protocol", "water"], "rejected")
    show("Clean photos", clean, ["protocol", "surface"], "rejected")
    show(
        "Any rotation, 25-70 % wide, to 50°, a marker covered",
        limits,
        ["case"],
        "card read",
        "rejected",
    )


def main() -> None:
    trial = Trial.from_command_line(count=100)
    report(trial.run(judge, jobs(trial)))


if __name__ == "__main__":
    main()
