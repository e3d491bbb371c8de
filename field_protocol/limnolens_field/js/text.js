// Every word on screen comes through here, from text/LANGUAGE.json.

const LANGUAGES = ["en"];

const spoken = navigator.languages.find((tag) => LANGUAGES.includes(tag.split("-")[0]));
const locale = spoken ?? "en";
export const language = locale.split("-")[0];

const load = async (name) => (await fetch(`text/${name}.json`)).json();
const catalogues = await Promise.all([...new Set(["en", language])].map(load));
const catalogue = Object.assign({}, ...catalogues);
const plurals = new Intl.PluralRules(locale);

export function t(key, values = {}) {
  const form = `${key}_${plurals.select(values.count)}`;
  const text = catalogue[key] ?? catalogue[form] ?? catalogue[`${key}_other`];
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** The catalogue's wording for something the server names, or else the server's own. */
export const wording = (key, servers) => catalogue[key] ?? servers;

export const problemText = (problem) => wording(`problem.${problem.code}`, problem.message);

export const unitText = (unit) => wording(`unit.${unit}`, unit);

export const numberText = (value, digits = 6) =>
  value.toLocaleString(locale, { maximumSignificantDigits: digits });

export const timeText = (moment) =>
  new Date(moment).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });

export const dayText = (day) =>
  new Date(`${day}T12:00`).toLocaleDateString(locale, { dateStyle: "medium" });

export const distanceText = (metres) =>
  metres < 995
    ? t("distance.m", { value: numberText(Math.round(metres), 2) })
    : t("distance.km", { value: numberText(metres / 1000, 2) });

export const listText = (items) => new Intl.ListFormat(locale).format(items);
