// A join link, and the poster that carries it.

import { catalogue } from "../lib/catalogue.js";
import { h } from "../lib/dom.js";
import { brand } from "../parts/brand.js";
import { button } from "../parts/buttons.js";
import { formDialog, openDialog } from "../parts/dialogs.js";
import { field, input } from "../parts/forms.js";
import { secretLink } from "../parts/secret-link.js";

const STEPS = [
  ["Scan the code", "No account, and nothing to install."],
  ["Photograph the water", "From firm ground, with the grey card in view."],
  ["See what it shows", "Your photos help to map this water."],
];

export function joinLinkButton(page, label) {
  const onSubmit = async (values) => {
    const link = await page.api.post("/join-links", values);
    await page.refresh();
    showPoster(page.project, link);
  };
  const ask = () =>
    formDialog(
      { title: "New join link", submit: "Make the link", onSubmit },
      field(
        "Name",
        input("name", "Poster", { required: true }),
        "To tell it from the others, such as where it will hang.",
      ),
    );
  return button(label, ask, { kind: "primary" });
}

function showPoster(project, { url, qr }) {
  const poster = h(
    "article.poster",
    brand(),
    h("h3", "How is the water today?"),
    h("p.lead", `Help us watch ${project.name} with your phone.`),
    h("img.qr", { src: qr, alt: "QR code of the join link" }),
    h("p.url", url),
    h(
      "ol",
      STEPS.map(([title, text]) => h("li", h("strong", title), text)),
    ),
    h("p.notice", catalogue.notice),
  );
  const print = button("Print the poster", () => window.print(), {
    kind: "primary",
    symbol: "print",
  });
  const tools = h("div.stack.screen-only", secretLink("Join link", url), h("div.actions", print));
  openDialog("Join poster", h("div.columns", poster, tools), "wide");
}
