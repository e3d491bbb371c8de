"""What every training report says of its model card, whether of numbers or of classes."""

from limnolens.chemistry.parameters import PARAMETERS
from limnolens.inference.card import ModelCard, Target
from limnolens.reports.builder import Report


def label(target: Target) -> str:
    return PARAMETERS[target.name].name if target.parameter == target.name else target.name


def subtitle(card: ModelCard) -> str:
    days = sorted({day for target in card.targets.values() for day in target.days})
    sites = max(target.validation.sites for target in card.targets.values())
    when = "dates unknown"
    if days:
        when = f"surveyed {days[0]}" if len(days) == 1 else f"{days[0]} to {days[-1]}"
    return f"Model {card.name} · {sites:,} sites · {when}"


def add_formula(report: Report, card: ModelCard) -> None:
    if card.formula:
        names = ", ".join(column.name for column in card.formula.columns)
        report.text(
            f"The {card.formula.index} index is computed exactly wherever all of {names} are "
            "measured. The model, and every figure here, is for samples that lack some of them."
        )


def add_data(report: Report, card: ModelCard) -> None:
    facts = {
        "Files": ", ".join(card.training_data.files),
        "Rows used": f"{card.training_data.rows:,}",
        "Inputs": ", ".join(column.name for column in card.inputs.columns),
        "Calibration": card.calibration,
        "Sky corrected": card.sky_corrected if card.calibration else None,
        "Phones": ", ".join(card.devices) or None,
        "Seed": card.seed,
    }
    report.section("The data").facts({k: v for k, v in facts.items() if v is not None})
    if card.training_data.notes:
        report.heading("Assumed, unmatched or left out").bullets(card.training_data.notes)
