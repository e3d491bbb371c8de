// What surrounds a page: the name, the menu, and who is signed in.

import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { signOut } from "../lib/session.js";
import { MENU } from "../pages/sections.js";
import { brand } from "./brand.js";
import { button } from "./buttons.js";
import { confirmDialog } from "./dialogs.js";
import { icon } from "./icons.js";
import { twoLines } from "./layout.js";

export function plainShell(me, refresh, content) {
  return [h("header.top-bar", brand(), account(me, refresh)), h("main.alone", content)];
}

export function projectShell(page, content) {
  const { me, project, refresh } = page;
  const skip = button("Skip the menu", () => document.querySelector("h1").focus(), {
    kind: "skip",
  });
  const others = me.server_admin && h("a", { href: "#/" }, "All projects");
  const menu = Object.entries(MENU).map(([group, sections]) => [
    group && h("p.group", group),
    sections.filter((one) => page.isAdmin || !one.forAdmins).map((one) => menuLink(page, one)),
  ]);
  const side = h(
    "aside.side",
    skip,
    brand(),
    h("div.project", twoLines(h("strong", project.name), others)),
    h("nav", { "aria-label": "Project" }, menu),
    account(me, refresh),
  );
  return h("div.shell", side, h("main", content));
}

function menuLink({ link, section, counts }, { path, label }) {
  const waiting = path === "review" && counts.review.pending;
  return h(
    "a",
    { href: link(path), "aria-current": section === path && "page" },
    icon(path || "overview"),
    label,
    waiting > 0 && h("span.count", " ", waiting, h("span.unseen", " waiting")),
  );
}

function account(me, refresh) {
  const onSubmit = () => {
    signOut();
    return refresh();
  };
  const leave = () =>
    confirmDialog(
      { title: "Sign out?", submit: "Sign out", onSubmit },
      "There is no password. To come back you need your sign-in link.",
    );
  const role = me.server_admin ? "All projects" : capital(me.role);
  return h(
    "div.account",
    h("div", twoLines(me.name, role)),
    button("Sign out", leave, { kind: "link" }),
  );
}
