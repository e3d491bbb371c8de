import { catalogue, parametersIn } from "../lib/catalogue.js";

const NEWEST = { limit: 500 };

/** The parameters that the project's newest samples and lab results have: all, and the measured. */
export async function loadParameters({ api }) {
  const [samples, results] = await Promise.all([
    api.get("/samples", NEWEST),
    api.get("/lab/results", NEWEST),
  ]);
  const values = [...samples.items.flatMap((sample) => sample.values), ...results.items].filter(
    (value) => value.parameter in catalogue.parameters,
  );
  const measured = values.filter((value) => value.source !== "estimate");
  return { all: parametersIn([{ values }]), measured: parametersIn([{ values: measured }]) };
}
