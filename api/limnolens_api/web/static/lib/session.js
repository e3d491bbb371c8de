// Who is signed in. The token is kept in this browser, and leaves the address bar at once.

import { client } from "./api.js";

const KEY = "limnolens.analyst.token";

export const serverApi = () => client("", localStorage.getItem(KEY));
export const isSignedIn = () => localStorage.getItem(KEY) !== null;
export const signOut = () => localStorage.removeItem(KEY);

export function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return null;
  const link = location.hash;
  history.replaceState(null, "", "#/");
  return link;
}

/**
 * Takes a sign-in link or a bare token. A wrong one leaves the present sign-in as it is.
 * Returns false for a collector, who is sent on to the phone app.
 */
export async function signIn(link) {
  const token = link.trim().split("#token=").at(-1);
  const me = await client("", token.replace(/[^ -~]/g, "?")).get("/me");
  if (me.role === "collector") location.replace(`/field/#token=${token}`);
  else localStorage.setItem(KEY, token);
  return me.role !== "collector";
}
