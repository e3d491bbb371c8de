// Sorts a folder of photos into samples, by the layout that `limnolens extract` reads.

import { catalogue } from "./catalogue.js";
import { inNaturalOrder } from "./format.js";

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

/** One sample for each folder that holds photos. Photos outside a site's folder are `isLoose`. */
export async function planSamples(found) {
  const visible = found.filter(({ path }) => !/\/(\.|__MACOSX)/.test(path));
  const folders = Map.groupBy(visible, ({ path }) => path.split("/").slice(0, -1).join("/"));
  const samples = await Promise.all(
    [...folders].map(([folder, held]) =>
      planSample(
        folder,
        held.map((one) => one.file),
      ),
    ),
  );
  const withPhotos = samples.filter((sample) => Object.values(sample.photos).flat().length);
  return withPhotos.sort((a, b) => inNaturalOrder(a.folder, b.folder));
}

async function planSample(folder, files) {
  const [, ...place] = folder.split("/");
  const named = (pattern) => files.find((file) => pattern.test(file.name));
  const photos = files.filter(isPhoto).sort((a, b) => inNaturalOrder(a.name, b.name));
  return {
    folder: place.join("/"),
    isLoose: place.length === 0,
    site: place[0] ?? "",
    bottle: (await named(/^bottle(\.txt)+$/i)?.text())?.trim(),
    bottom_visible: Boolean(named(/^bottom[-_ ]?visible(\.txt)*$/i)),
    photos: { water: [], reference: [], sky: [], ...Object.groupBy(photos, roleOf) },
  };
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
