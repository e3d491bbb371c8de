import { parameterName, parametersIn } from "../lib/catalogue.js";
import { NOTHING, day } from "../lib/format.js";
import { table } from "./tables.js";
import { amount, decisionBadge, valueOf, waterColour } from "./values.js";

export const MOST_VISITS = 1000;

/** The numbers behind a site's trend charts. `opened(visit, text)` may make the date a link. */
export function visitsTable(visits, opened = (_, text) => text) {
  const cell = (id) => (visit) => {
    const value = valueOf(visit, id);
    return [amount(value), value && value.decision !== "no-limit" && decisionBadge(value.decision)];
  };
  const columns = {
    Date: (visit) => opened(visit, day(visit.day)),
    Colour: (visit) => (visit.colour ? waterColour(visit.colour) : NOTHING),
    ...Object.fromEntries(parametersIn(visits).map((id) => [parameterName(id), cell(id)])),
  };
  return table("Visits", columns, visits);
}
