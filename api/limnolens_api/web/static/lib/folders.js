// Sorts a folder of photos into samples, by the layout that `limnolens extract` reads.

import { catalogue } from "./catalogue.js";
import { inNaturalOrder } from "./format.js";

const [BOTTLE, BOTTOM] = [/^bottle(\.txt)+$/i, /^bottom[-_ ]?visible(\.txt)*$/i];

export function chosenFiles(files) {
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Several dropped folders count as the contents of one. */
export async function droppedFiles({ items }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const isOneFolder = entries.length === 1 && entries[0].isDirectory;
  return (
    await Promise.all(entries.map((entry) => filesUnder(entry, isOneFolder ? "" : "/")))
  ).flat();
}

/** A sample for each folder that holds photos, and the `loose` photos of a phone's dump. */
export async function planSamples(found) {
  const visible = found
    .filter(({ path }) => !/\/(\.|__MACOSX|@eaDir|\$RECYCLE)/.test(path))
    .sort((a, b) => inNaturalOrder(a.path, b.path));
  const folders = Map.groupBy(visible, ({ path }) => folderOf(path));
  const files = (folder) => (folders.get(folder) ?? []).map((one) => one.file);
  const named = [...folders.keys()].filter((folder) => folder && files(folder).some(isPhoto));
  const samples = await Promise.all(named.map((folder) => planSample(folder, files(folder))));
  const loose = files("").filter(isPhoto);
  // Either file shows that the chosen folder is itself one sample.
  const isMarker = ({ file }) => BOTTLE.test(file.name) || BOTTOM.test(file.name);
  const marker = folders.get("")?.find(isMarker);
  if (!marker || !loose.length) return { samples, loose };
  const chosen = marker.path.slice(0, Math.max(marker.path.indexOf("/"), 0));
  return { samples: [await planSample(chosen, files("")), ...samples], loose: [] };
}

/** Each photo is `{ file, role }`. */
export async function planSample(folder, files) {
  const named = (pattern) => files.find((file) => pattern.test(file.name));
  return {
    title: folder || "Chosen photos",
    site: folder.split("/")[0],
    bottle: (await named(BOTTLE)?.text())?.trim(),
    bottom_visible: Boolean(named(BOTTOM)),
    photos: files.filter(isPhoto).map((file) => ({ file, role: roleOf(file) })),
  };
}

/** Below the chosen folder. A camera's own folders say nothing of sites, so they count as none. */
function folderOf(path) {
  const [chosen, ...place] = path.split("/").slice(0, -1);
  return [chosen, place[0]].some((name) => name?.toUpperCase() === "DCIM") ? "" : place.join("/");
}

const isPhoto = ({ name }) =>
  catalogue.photo_suffixes.some((end) => name.toLowerCase().endsWith(end));
const roleOf = ({ name }) => name.toLowerCase().match(/^(reference|sky)/)?.[0] ?? "water";

async function filesUnder(entry, parent) {
  const path = parent + entry.name;
  if (entry.isFile)
    return [{ path, file: await new Promise((...settle) => entry.file(...settle)) }];
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (!batch.length) return found;
    for (const child of batch) found.push(...(await filesUnder(child, `${path}/`)));
  }
}
