// Uncompressed ZIP files (PKWARE's APPNOTE, section 4.3). Photos do not compress.

const LOCAL_HEADER = 0x04034b50;
const CENTRAL_HEADER = 0x02014b50;
const END_RECORD = 0x06054b50;
const UTF8_NAMES = 0x0800;
const JANUARY_1980 = 0x21;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

export function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

const u16 = (...values) => values.flatMap((value) => [value & 255, (value >>> 8) & 255]);
const u32 = (...values) => values.flatMap((value) => u16(value, value >>> 16));

/** `entries` yields [name, bytes], one at a time so that they need not all fit in memory. */
export async function zip(entries) {
  const [parts, directory] = [[], []];
  let offset = 0;
  for await (const [path, bytes] of entries) {
    const name = new TextEncoder().encode(path);
    const shared = [
      ...u16(20, UTF8_NAMES, 0, 0, JANUARY_1980),
      ...u32(crc32(bytes), bytes.length, bytes.length),
      ...u16(name.length, 0),
    ];
    parts.push(new Blob([Uint8Array.of(...u32(LOCAL_HEADER), ...shared, ...name), bytes]));
    directory.push(...u32(CENTRAL_HEADER), ...u16(20), ...shared, ...u16(0, 0, 0));
    directory.push(...u32(0, offset), ...name);
    offset += parts.at(-1).size;
  }
  const end = [...u32(END_RECORD), ...u16(0, 0, parts.length, parts.length)];
  const tail = directory.concat(end, u32(directory.length, offset), u16(0));
  return new Blob([...parts, Uint8Array.from(tail)], { type: "application/zip" });
}

/** Reads what `zip` wrote: a Map from each name to a function that gives its checked bytes. */
export async function unzip(file) {
  const entries = new Map();
  const part = (start, length) => file.slice(start, start + length).arrayBuffer();
  for (let at = 0; ;) {
    const header = new DataView(await part(at, 30));
    if (header.getUint32(0, true) === CENTRAL_HEADER) return entries;
    if (header.getUint32(0, true) !== LOCAL_HEADER) throw new RangeError("not a ZIP file");
    const [crc, size] = [14, 18].map((place) => header.getUint32(place, true));
    const [nameLength, extraLength] = [26, 28].map((place) => header.getUint16(place, true));
    const start = at + 30 + nameLength + extraLength;
    entries.set(new TextDecoder().decode(await part(at + 30, nameLength)), async () => {
      const bytes = await part(start, size);
      if (crc32(new Uint8Array(bytes)) !== crc) throw new RangeError("damaged");
      return bytes;
    });
    at = start + size;
  }
}
