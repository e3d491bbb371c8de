// From what was tapped and typed to the notes that the server takes.

import { parseReading } from "./typed.js";

/** With the phone's UTC offset, so that the server need not guess a zone. */
function localTime(moment) {
  const offsetMin = -new Date(moment).getTimezoneOffset();
  const clock = (ms) => new Date(ms).toISOString();
  const offset = clock(Math.abs(offsetMin) * 60_000).slice(11, 16);
  return `${clock(moment + offsetMin * 60_000).slice(0, 19)}${offsetMin < 0 ? "-" : "+"}${offset}`;
}

const printable = (text) => text.replace(/[\x00-\x09\x0b-\x1f]/g, " ").trim();

export const takenAt = (sample) => sample.photos[0]?.savedAt ?? sample.startedAt;

function position(sample) {
  if (sample.pin) return { ...sample.pin, position_source: "pin" };
  if (!sample.fix || sample.earlier) return {};
  const { latitude, longitude, accuracyM, at } = sample.fix;
  const fix_age_s = Math.max(Math.round((takenAt(sample) - at) / 1000), 0);
  return { latitude, longitude, accuracy_m: accuracyM, fix_age_s, position_source: "gnss" };
}

function readings(sample, parameters) {
  const parsed = Object.entries(sample.readings).map(([id, typed]) => [
    id,
    parseReading(typed, parameters[id]).value,
  ]);
  return Object.fromEntries(parsed.filter(([, value]) => value !== undefined));
}

export function notesOf(sample, project) {
  return {
    ...position(sample),
    taken_at: sample.earlier ? sample.earlierTime || null : localTime(takenAt(sample)),
    site: printable(sample.site) || null,
    bottle: printable(sample.bottle) || null,
    bottom_visible: Boolean(sample.bottomVisible),
    observations: sample.observations ?? [],
    readings: readings(sample, project.catalogue.parameters),
    notes: printable(sample.notes),
  };
}
