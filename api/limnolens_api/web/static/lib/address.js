// Addresses look like #/PROJECT/SECTION/ID?QUERY, so that any view can be bookmarked.

import { search } from "./api.js";

export function currentAddress() {
  const url = new URL(location.hash.replace(/^#\/*/, "/") || "/", location.origin);
  const [slug, section = "", id] = url.pathname.split("/").slice(1);
  return { slug, section, id, query: Object.fromEntries(url.searchParams) };
}

export const address = (slug, path = "", query = {}) => `#/${slug}/${path}${search(query)}`;
